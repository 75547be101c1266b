package io.rdmakafka.connect.pool;

import io.rdmakafka.transport.TransportException;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Lends one pool's slots to connections, so that no greedy or idle sender starves another. Each is
 * owed a floor. The surplus goes round in turn to those that are using what they have.
 *
 * <p>Only the receiver thread calls it.
 */
public final class Lender {
  /** A window grows by doubling, and shrinks by one after this many rounds with room to spare. */
  private static final int CALM_ROUNDS_TO_SHRINK = 16;

  private final PoolPlan plan;
  private final int floor;
  private final SlotTable slots;

  private final Queue<Borrower> active = new ArrayDeque<>();
  private final Queue<Borrower> owed = new ArrayDeque<>();
  private final Queue<Borrower> hungry = new ArrayDeque<>();
  private final Queue<Borrower> grantees = new ArrayDeque<>();

  private int seated;
  private int available;

  /** What all floors lack, those of connections that may still come included. */
  private int reserved;

  private int surplusPosted;
  private int posted;

  /** The connections that have nothing posted. */
  private int dry;

  public Lender(PoolPlan plan) {
    this.plan = plan;
    this.floor = plan.floor();
    this.slots = new SlotTable(plan.slots());
    this.reserved = floor * plan.maxConnections();
  }

  /** Takes a connection on, unless the limit is reached. The next {@link #lend} serves it. */
  public boolean admit(Borrower borrower) {
    if (seated == plan.maxConnections()) {
      return false;
    }
    seated++;
    dry++;
    borrower.seated = true;
    borrower.window = leastWindow(borrower);
    markOwed(borrower);
    if (!borrower.isPaced()) {
      markHungry(borrower);
    }
    return true;
  }

  /** Notes that a posted slot holds a message, and returns the ticket that will release it. */
  public long fill(Borrower borrower, int slot) {
    long ticket = slots.fill(slot, borrower);
    book(borrower, -1, 0);
    if (!borrower.active) {
      borrower.active = true;
      active.add(borrower);
    }
    return ticket;
  }

  /** Frees a settled slot. A ticket that was released before does nothing. */
  public void release(long ticket) {
    Borrower holder = slots.release(ticket);
    if (holder != null && holder.seated) {
      book(holder, 0, -1);
      markOwed(holder);
    }
  }

  /** Takes back what a closed connection had posted. Its filled slots stay until released. */
  public void leave(Borrower borrower) {
    slots.reclaimPosted(borrower);
    book(borrower, -borrower.posted, -borrower.held);
    borrower.seated = false;
    seated--;
    dry--;
    active.remove(borrower);
    owed.remove(borrower);
    hungry.remove(borrower);
  }

  /** Posts what can be posted now, each connection's slots in one run. */
  public void lend() throws TransportException {
    for (Borrower borrower; (borrower = active.poll()) != null; ) {
      borrower.active = false;
      adaptWindow(borrower);
    }
    available = slots.freeCount();
    grantFloors();
    grantSurplus();
    for (Borrower borrower; (borrower = grantees.poll()) != null; ) {
      for (; borrower.granted > 0; borrower.granted--) {
        borrower.post(slots.post(borrower));
      }
    }
  }

  /** Tells whether, after a {@link #lend}, some connection would take a slot if one were freed. */
  public boolean isShort() {
    return !owed.isEmpty() || !hungry.isEmpty();
  }

  public int freeSlots() {
    return slots.freeCount();
  }

  public int postedSlots() {
    return posted;
  }

  /** Tells whether, after a {@link #lend}, some connection cannot receive a message. */
  public boolean isDry() {
    return dry > 0;
  }

  private void adaptWindow(Borrower borrower) {
    if (borrower.posted <= borrower.window / 2) {
      borrower.window = Math.min(2 * borrower.window, plan.maxPosted());
      borrower.calmRounds = 0;
    } else if (++borrower.calmRounds == CALM_ROUNDS_TO_SHRINK) {
      borrower.window = Math.max(borrower.window - 1, leastWindow(borrower));
      borrower.calmRounds = 0;
    }
    markHungry(borrower);
  }

  private int leastWindow(Borrower borrower) {
    return borrower.isPaced() ? floor : plan.maxPosted();
  }

  private void markHungry(Borrower borrower) {
    if (!borrower.hungry) {
      borrower.hungry = true;
      hungry.add(borrower);
    }
  }

  private void grantFloors() {
    for (Borrower borrower; available > 0 && (borrower = owed.poll()) != null; ) {
      grant(borrower);
      borrower.owed = false;
      markOwed(borrower);
    }
  }

  private void grantSurplus() {
    for (Borrower borrower; available > reserved && (borrower = hungry.poll()) != null; ) {
      int cap = plan.postedCap(surplusPosted - postedAboveFloor(borrower));
      borrower.hungry = borrower.posted < Math.min(borrower.window, cap);
      if (borrower.hungry) {
        grant(borrower);
        hungry.add(borrower);
      }
    }
  }

  private void grant(Borrower borrower) {
    available--;
    book(borrower, 1, 1);
    if (borrower.granted++ == 0) {
      grantees.add(borrower);
    }
  }

  private void markOwed(Borrower borrower) {
    if (!borrower.owed && shortOfFloor(borrower) > 0) {
      borrower.owed = true;
      owed.add(borrower);
    }
  }

  /** Every change to a borrower's counts goes through here, to keep the totals true. */
  private void book(Borrower borrower, int morePosted, int moreHeld) {
    addToTotals(borrower, -1);
    borrower.posted += morePosted;
    borrower.held += moreHeld;
    addToTotals(borrower, 1);
  }

  private void addToTotals(Borrower borrower, int sign) {
    reserved += sign * shortOfFloor(borrower);
    surplusPosted += sign * postedAboveFloor(borrower);
    posted += sign * borrower.posted;
    dry += borrower.posted == 0 ? sign : 0;
  }

  private int shortOfFloor(Borrower borrower) {
    return Math.max(0, floor - borrower.held);
  }

  private int postedAboveFloor(Borrower borrower) {
    return Math.max(0, borrower.posted - floor);
  }
}
