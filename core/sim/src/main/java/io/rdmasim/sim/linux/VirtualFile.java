package io.rdmasim.sim.linux;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** An entry of the generated tree that stands in for /sys and for parts of /dev, /proc and /etc. */
public sealed interface VirtualFile {
    FileType type();

    /** A directory, whose entries are listed anew at each use. */
    record Directory(Supplier<NavigableMap<String, VirtualFile>> entries) implements VirtualFile {
        @Override
        public FileType type() {
            return FileType.DIRECTORY;
        }
    }

    /** A read-only file, whose text is made when it is read from its start. The supplier may fail the read with an errno. */
    record Text(Supplier<String> text) implements VirtualFile {
        @Override
        public FileType type() {
            return FileType.REGULAR;
        }
    }

    /** A symbolic link to another generated file. */
    record Link(String target) implements VirtualFile {
        @Override
        public FileType type() {
            return FileType.LINK;
        }
    }

    /** A character device. Its numbers are 1:3. */
    record Device(Function<Call, OpenFile> open) implements VirtualFile {
        @Override
        public FileType type() {
            return FileType.DEVICE;
        }
    }

    /** Makes a directory that {@code fill} puts the entries into at each use. */
    static VirtualFile directory(Consumer<Map<String, VirtualFile>> fill) {
        return new Directory(() -> {
            NavigableMap<String, VirtualFile> entries = new TreeMap<>();
            fill.accept(entries);
            return entries;
        });
    }

    /** Makes a file of one line, as sysfs attributes are. */
    static VirtualFile line(Object value) {
        return new Text(() -> value + "\n");
    }
}
