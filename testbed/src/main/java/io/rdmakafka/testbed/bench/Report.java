package io.rdmakafka.testbed.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The results of one run. They are saved as they come, so that a run cut short leaves them. */
final class Report {
  record Saved(String conditions, Collection<Table> tables, List<Series> series) {}

  private final Path file;
  private final String conditions;
  private final Map<String, Table> tables = new LinkedHashMap<>();
  private final List<Series> series = new ArrayList<>();

  Report(Path file, String conditions) {
    this.file = file;
    this.conditions = conditions;
  }

  /** Returns the table of that name, which the first call makes. */
  Table table(String name, String header) {
    return tables.computeIfAbsent(
        name, key -> new Table(name, header, new ArrayList<>(), new ArrayList<>()));
  }

  List<Table> tables() {
    return List.copyOf(tables.values());
  }

  void add(Series more) throws IOException {
    series.add(more);
    save();
  }

  void save() throws IOException {
    new ObjectMapper()
        .writerWithDefaultPrettyPrinter()
        .writeValue(file.toFile(), new Saved(conditions, tables.values(), series));
  }
}
