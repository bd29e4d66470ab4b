package io.rdmasim.formats;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/** Reads text as editors and shells save it. */
public final class TextFiles {
    private static final long MAX_BYTES = 256 << 20;

    private TextFiles() {}

    /**
     * Reads a file in the encoding that its byte-order mark names, or else in UTF-8. Line ends become LF, and no-break
     * spaces become plain ones.
     */
    public static String read(Path file) {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes((int) MAX_BYTES + 1);
        } catch (IOException e) {
            throw BadInputException.of(file, e);
        }
        if (bytes.length > MAX_BYTES) {
            throw new BadInputException(file.toString(), "larger than the limit of 256 MiB");
        }
        return withLineFeeds(decode(bytes, file)).replace('\u00a0', ' ');
    }

    private static String decode(byte[] bytes, Path file) {
        YamlUnicodeReader reader = new YamlUnicodeReader(new ByteArrayInputStream(bytes));
        try (reader) {
            StringWriter text = new StringWriter();
            reader.transferTo(text);
            return text.toString();
        } catch (CharacterCodingException e) {
            throw badByte(bytes, reader.getEncoding(), file);
        } catch (IOException e) {
            throw BadInputException.of(file, e);
        }
    }

    /**
     * Makes the error for a byte that cannot be decoded. It decodes the file again, because a Reader does not tell
     * where it failed.
     */
    private static BadInputException badByte(byte[] bytes, Charset encoding, Path file) {
        ByteBuffer rest = ByteBuffer.wrap(bytes);
        CharBuffer before = CharBuffer.allocate(bytes.length);
        encoding.newDecoder().decode(rest, before, true);
        long line = 1
                + withLineFeeds(before.flip().toString())
                        .chars()
                        .filter(character -> character == '\n')
                        .count();
        return new BadInputException(
                file + ":" + line,
                "the byte 0x%02X is not valid %s; save the file as UTF-8".formatted(rest.get(), encoding));
    }

    private static String withLineFeeds(String text) {
        return text.replace("\r\n", "\n").replace('\r', '\n');
    }

    /**
     * Reads the file {@code name}, relative to {@code base}. The result is empty unless that is a plain file under
     * {@code folder} once links are followed.
     */
    public static Optional<String> readUnder(Path folder, Path base, String name) {
        try {
            Path file = base.resolve(name).toRealPath();
            return file.startsWith(folder.toRealPath()) && Files.isRegularFile(file)
                    ? Optional.of(read(file))
                    : Optional.empty();
        } catch (IOException | InvalidPathException notThere) {
            return Optional.empty();
        }
    }
}
