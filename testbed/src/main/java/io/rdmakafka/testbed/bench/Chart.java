package io.rdmakafka.testbed.bench;

import java.io.IOException;
import java.nio.file.Path;

/** Draws a table's ratios as SVG, with gnuplot. */
final class Chart {
  private static final String SCRIPT =
      """
      set terminal svg size 860,%d font "sans-serif,13" background "white" noenhanced
      set title "Throughput, as a share of the ceiling"
      set datafile separator tab
      set xrange [0:*]
      set yrange [%d.5:-0.5]
      set ytics scale 0
      set border 3
      set xtics nomirror
      set grid xtics
      set key below
      plot $rows using 2:0:(0):2:($0-0.3):($0+0.3):ytic(1) with boxxyerror \\
             fill solid noborder linecolor "#9ecae1" title "median", \\
           $rows using 2:0:3:4 with xerrorbars pointtype -1 linecolor "#08519c" title "range", \\
           $rows using 5:0 with points pointtype 13 linecolor "#cb181d" title "target"
      """;

  private Chart() {}

  static String fileName(Table table) {
    return "performance-" + table.name() + ".svg";
  }

  /** Does nothing for a table without bars. */
  static void draw(Table table, Path folder) throws IOException, InterruptedException {
    if (table.bars().isEmpty()) {
      return;
    }
    Path file = folder.resolve(fileName(table));
    Process gnuplot =
        new ProcessBuilder("gnuplot")
            .redirectOutput(file.toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try (var script = gnuplot.outputWriter()) {
      script.write("$rows << END\n");
      for (Table.Bar bar : table.bars()) {
        Comparison ratio = bar.comparison();
        // A target of -1 lies outside the chart.
        double target = ratio.target().equals(Target.NONE) ? -1 : ratio.target().value();
        script.write(
            "%s\t%s\t%s\t%s\t%s%n"
                .formatted(bar.label(), ratio.score(), ratio.lowest(), ratio.highest(), target));
      }
      script.write(
          "END\n" + SCRIPT.formatted(130 + 26 * table.bars().size(), table.bars().size() - 1));
    }
    if (gnuplot.waitFor() != 0) {
      throw new IOException("gnuplot could not draw " + file + ".");
    }
  }
}
