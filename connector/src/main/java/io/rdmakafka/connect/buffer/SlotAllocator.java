package io.rdmakafka.connect.buffer;

import io.rdmakafka.transport.TransportException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/**
 * Shares one pool's slots among connections, so that no greedy or idle sender starves another. Each
 * has some slots reserved. The surplus goes in turn to those that use what they have.
 *
 * <p>Only the receiver thread calls it.
 */
public final class SlotAllocator {
  /** A window grows by doubling, and shrinks by one after this many rounds with room to spare. */
  private static final int QUIET_ROUNDS_TO_SHRINK = 16;

  private final SlotTable slots;

  /** The depth of each receive queue, which the first layout has fixed. */
  private final int maxPosted;

  private PoolLayout layout;
  private int reservedSlots;
  private int maxClients;
  private final List<SlotClient> clients = new ArrayList<>();

  private final Queue<SlotClient> active = new ArrayDeque<>();
  private final Queue<SlotClient> belowReserve = new ArrayDeque<>();
  private final Queue<SlotClient> wantsMore = new ArrayDeque<>();
  private final Queue<SlotClient> grantees = new ArrayDeque<>();

  private int available;

  /** The reserved slots that are not in use, also those of connections that have not come yet. */
  private int unusedReserve;

  private int surplusPosted;
  private int posted;
  private long filledSoFar;

  /** The connections that have nothing posted. */
  private int starved;

  public SlotAllocator(PoolLayout layout) {
    this.layout = layout;
    this.reservedSlots = layout.reservedSlots();
    this.slots = new SlotTable(layout.slots());
    this.maxPosted = layout.maxPosted();
    this.maxClients = layout.maxConnections();
    this.unusedReserve = reservedSlots * layout.maxConnections();
  }

  public static int slotOf(long slotHandle) {
    return (int) slotHandle;
  }

  /** Changes the limit. The connections that it has stay, and more of them get smaller reserves. */
  public void setMaxConnections(int limit) {
    maxClients = limit;
    if (limit > layout.maxConnections()) {
      clients.forEach(client -> addToTotals(client, -1));
      layout = new PoolLayout(layout.slots(), limit);
      reservedSlots = layout.reservedSlots();
      unusedReserve = reservedSlots * (limit - clients.size());
      clients.forEach(client -> addToTotals(client, 1));
      belowReserve.forEach(client -> client.belowReserve = false);
      belowReserve.clear();
      clients.forEach(this::markBelowReserve);
    }
  }

  /** Takes a connection on, unless the limit is reached. The next {@link #allocate} serves it. */
  public boolean admit(SlotClient client) {
    if (clients.size() >= maxClients) {
      return false;
    }
    clients.add(client);
    starved++;
    client.admitted = true;
    client.window = leastWindow(client);
    markBelowReserve(client);
    if (!client.isPaced()) {
      markWantsMore(client);
    }
    return true;
  }

  /** Notes that a posted slot holds a message, and returns the slot handle that will release it. */
  public long fill(SlotClient client, int slot) {
    long slotHandle = slots.fill(slot, client);
    updateCounts(client, -1, 0);
    filledSoFar++;
    if (!client.active) {
      client.active = true;
      active.add(client);
    }
    return slotHandle;
  }

  SlotClient holderOf(long slotHandle) {
    return slots.holderOf(slotHandle);
  }

  /** Has a slot wait for one more release. Returns false if it has been freed meanwhile. */
  boolean share(long slotHandle) {
    return slots.share(slotHandle);
  }

  /** Frees a slot when its last message is settled. After that, its handle does nothing. */
  public void release(long slotHandle) {
    SlotClient holder = slots.release(slotHandle);
    if (holder != null && holder.admitted) {
      updateCounts(holder, 0, -1);
      markBelowReserve(holder);
    }
  }

  /** Takes back what a closed connection had posted. Its filled slots stay until released. */
  public void leave(SlotClient client) {
    slots.reclaimPosted(client);
    updateCounts(client, -client.posted, -client.held);
    client.admitted = false;
    clients.remove(client);
    starved--;
    active.remove(client);
    belowReserve.remove(client);
    wantsMore.remove(client);
  }

  /** Posts what can be posted now, each connection's slots in one run. */
  public void allocate() throws TransportException {
    for (SlotClient client; (client = active.poll()) != null; ) {
      client.active = false;
      adaptWindow(client);
    }
    available = slots.freeCount();
    grantReserved();
    grantSurplus();
    for (SlotClient client; (client = grantees.poll()) != null; ) {
      for (; client.granted > 0; client.granted--) {
        client.post(slots.post(client));
      }
    }
  }

  /**
   * Tells whether, after a {@link #allocate}, some connection would take a slot if one were freed.
   */
  public boolean wantsSlots() {
    return !belowReserve.isEmpty() || !wantsMore.isEmpty();
  }

  public PoolLayout layout() {
    return layout;
  }

  public int connections() {
    return clients.size();
  }

  public int maxConnections() {
    return maxClients;
  }

  /** The most that one connection ever has posted. */
  public int maxPosted() {
    return maxPosted;
  }

  public int freeSlots() {
    return slots.freeCount();
  }

  public long filledSoFar() {
    return filledSoFar;
  }

  public int postedSlots() {
    return posted;
  }

  /** Tells whether, after a {@link #allocate}, some connection cannot receive a message. */
  public boolean isStarved() {
    return starved > 0;
  }

  private void adaptWindow(SlotClient client) {
    if (client.posted <= client.window / 2) {
      client.window = Math.min(2 * client.window, maxPosted);
      client.quietRounds = 0;
    } else if (++client.quietRounds == QUIET_ROUNDS_TO_SHRINK) {
      client.window = Math.max(client.window - 1, leastWindow(client));
      client.quietRounds = 0;
    }
    markWantsMore(client);
  }

  private int leastWindow(SlotClient client) {
    return client.isPaced() ? reservedSlots : maxPosted;
  }

  private void markWantsMore(SlotClient client) {
    if (!client.wantsMore) {
      client.wantsMore = true;
      wantsMore.add(client);
    }
  }

  private void grantReserved() {
    for (SlotClient client; available > 0 && (client = belowReserve.poll()) != null; ) {
      grant(client);
      client.belowReserve = false;
      markBelowReserve(client);
    }
  }

  private void grantSurplus() {
    for (SlotClient client; available > unusedReserve && (client = wantsMore.poll()) != null; ) {
      int cap = layout.postedCap(surplusPosted - postedAboveReserve(client));
      client.wantsMore = client.posted < Math.min(client.window, cap);
      if (client.wantsMore) {
        grant(client);
        wantsMore.add(client);
      }
    }
  }

  private void grant(SlotClient client) {
    available--;
    updateCounts(client, 1, 1);
    if (client.granted++ == 0) {
      grantees.add(client);
    }
  }

  private void markBelowReserve(SlotClient client) {
    if (!client.belowReserve && shortOfReserve(client) > 0) {
      client.belowReserve = true;
      belowReserve.add(client);
    }
  }

  /** Every change to a client's counts goes through here, to keep the totals true. */
  private void updateCounts(SlotClient client, int morePosted, int moreHeld) {
    addToTotals(client, -1);
    client.posted += morePosted;
    client.held += moreHeld;
    addToTotals(client, 1);
  }

  private void addToTotals(SlotClient client, int sign) {
    unusedReserve += sign * shortOfReserve(client);
    surplusPosted += sign * postedAboveReserve(client);
    posted += sign * client.posted;
    starved += client.posted == 0 ? sign : 0;
  }

  private int shortOfReserve(SlotClient client) {
    return Math.max(0, reservedSlots - client.held);
  }

  private int postedAboveReserve(SlotClient client) {
    return Math.max(0, client.posted - reservedSlots);
  }
}
