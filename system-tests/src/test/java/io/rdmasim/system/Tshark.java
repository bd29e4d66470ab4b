package io.rdmasim.system;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The real one, with its default settings, heuristics and all. */
final class Tshark {
    /** Matches a frame that it finds anything wrong with. */
    static final String FLAWED = "_ws.malformed || _ws.expert.severity >= warning || frame.time_delta < 0";

    private Tshark() {}

    static void require() throws InterruptedException {
        Product.require(Product.succeeds("tshark", "--version"), "needs tshark");
    }

    /** A field of each frame that the filter lets through. */
    static List<String> read(Path capture, String filter, String field, String... options)
            throws IOException, InterruptedException {
        Stream<Object> command = Stream.of("tshark", "-r", capture, "-Y", filter, "-T", "fields", "-e", field);
        return Product.command(Stream.concat(command, Stream.of(options)).toArray())
                .expect(0)
                .out()
                .lines()
                .toList();
    }
}
