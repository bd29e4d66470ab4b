package io.rdmasim.runner.cli;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.run.PcapWriter;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Fabric;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Reads the values that several commands take. */
final class Arguments {
    private Arguments() {}

    /** An option's text as a setting, so that it is parsed and faulted like one. */
    static Setting setting(String option, String text) {
        return new Setting(option, "", new Setting.Text(text));
    }

    static long time(String option, @Nullable String text, long fallback) {
        return text == null ? fallback : setting(option, text).time();
    }

    /** Makes the file's folder if need be. */
    static PcapWriter pcap(Path file, Fabric fabric) {
        try {
            Path folder = file.toAbsolutePath().getParent();
            if (folder != null && !Files.isDirectory(folder)) {
                Files.createDirectories(folder);
            }
            return new PcapWriter(file, fabric);
        } catch (IOException e) {
            throw BadInputException.of(file, e);
        }
    }
}
