package io.rdmakafka.connect.payload;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;

/** Decodes text strictly: a wrong byte is an error, never a replacement. For one thread. */
public final class TextReader {
  private final CharsetDecoder decoder;

  public TextReader(Charset charset) {
    decoder = charset.newDecoder();
  }

  public CharBuffer read(byte[] payload, int start, int length) throws PayloadException {
    ByteBuffer bytes = ByteBuffer.wrap(payload, start, length);
    try {
      return decoder.decode(bytes);
    } catch (CharacterCodingException e) {
      throw new PayloadException("The text is not valid " + decoder.charset() + ".")
          .atByte(bytes.position());
    }
  }
}
