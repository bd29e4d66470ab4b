package io.rdmasim.runner.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rdmasim.formats.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes one file that needs no server from a page among this module's resources. */
public final class Assets {
    /** The element of a page into which its data goes. */
    private static final String DATA = "<script type=\"application/json\" id=\"data\">";

    private static final String WEB = "/META-INF/resources/";
    private static final Pattern ASSET =
            Pattern.compile("<link rel=\"stylesheet\" href=\"([^\"]+)\">|<script src=\"([^\"]+)\"></script>");

    private Assets() {}

    /** Writes the named page with its styles and scripts inlined, and with {@code data} as JSON in its element {@code data}. */
    public static void write(Writer out, String name, Object data) throws IOException {
        writeFilled(out, resource(name), data);
    }

    static void writeFilled(Writer out, String html, Object data) throws IOException {
        String page = ASSET.matcher(html)
                .replaceAll(asset -> Matcher.quoteReplacement(
                        asset.group(1) != null
                                ? "<style>" + resource(asset.group(1)) + "</style>"
                                : "<script>" + resource(asset.group(2)) + "</script>"));
        int cut = page.indexOf(DATA) + DATA.length();
        out.write(page, 0, cut);
        Json.embed(out, data);
        out.write(page, cut, page.length() - cut);
    }

    static String resource(String name) {
        try (InputStream in = requireNonNull(Assets.class.getResourceAsStream(WEB + name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
