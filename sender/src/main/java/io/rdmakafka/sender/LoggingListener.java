package io.rdmakafka.sender;

import io.rdmakafka.protocol.Text;

/** The listener of a sender that was given none. */
record LoggingListener(String stream) implements SenderListener {
  static final System.Logger log = System.getLogger(StreamSender.class.getName());

  @Override
  public void onConnected(String worker) {
    log.log(
        System.Logger.Level.DEBUG,
        "Stream \"{0}\" is connected to {1}.",
        Text.printable(stream),
        worker);
  }

  @Override
  public void onProblem(String problem) {
    log.log(
        System.Logger.Level.WARNING,
        "Stream \"{0}\" will try again. {1}",
        Text.printable(stream),
        problem);
  }
}
