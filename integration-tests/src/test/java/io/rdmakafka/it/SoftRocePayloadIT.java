package io.rdmakafka.it;

import io.rdmakafka.testbed.Site;
import java.io.IOException;

/** Payloads on verbs, with the worker and the senders in the guest. */
class SoftRocePayloadIT extends PayloadContract {
  @Override
  Site openSite() throws IOException, InterruptedException {
    return Site.softRoce(testbed.bootGuest());
  }
}
