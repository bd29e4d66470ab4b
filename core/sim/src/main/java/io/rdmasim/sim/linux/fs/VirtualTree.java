package io.rdmasim.sim.linux.fs;

import static io.rdmasim.sim.linux.Errnos.ELOOP;
import static io.rdmasim.sim.linux.Errnos.ENOENT;
import static io.rdmasim.sim.linux.Errnos.ENOTDIR;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.VirtualFile;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks paths up among a machine's generated files. */
final class VirtualTree {
    private static final String SYSFS = "/sys";
    private static final int MAX_LINKS = 40;

    /** A generated file, and its path without links. */
    record Found(String path, VirtualFile file) {}

    private VirtualTree() {}

    /** Looks up an absolute path. It returns null if the path is the real file system's, and fails if ours lacks it. */
    static @Nullable Found find(LinuxMachine machine, String path, boolean followLastLink) {
        ArrayDeque<String> names = new ArrayDeque<>(split(path));
        ArrayDeque<Found> trail = new ArrayDeque<>();
        ArrayDeque<String> realTrail = new ArrayDeque<>();
        int links = 0;
        while (!names.isEmpty()) {
            String name = names.remove();
            if (name.equals("..")) {
                (trail.isEmpty() ? realTrail : trail).pollLast();
                continue;
            }
            Found parent = trail.peekLast();
            String here = (parent != null ? parent.path : String.join("", realTrail)) + "/" + name;
            VirtualFile file = parent == null ? mounted(machine, here) : child(parent.file, name);
            if (file == null) {
                realTrail.add("/" + name);
            } else if (file instanceof VirtualFile.Link link && (followLastLink || !names.isEmpty())) {
                require(++links <= MAX_LINKS, ELOOP);
                List<String> target = split(link.target());
                for (int i = target.size() - 1; i >= 0; i--) {
                    names.addFirst(target.get(i));
                }
                if (link.target().startsWith("/")) {
                    trail.clear();
                    realTrail.clear();
                }
            } else {
                trail.add(new Found(here, file));
            }
        }
        return trail.peekLast();
    }

    private static List<String> split(String path) {
        return Stream.of(path.split("/"))
                .filter(name -> !name.isEmpty() && !name.equals("."))
                .toList();
    }

    private static VirtualFile child(VirtualFile parent, String name) {
        if (!(parent instanceof VirtualFile.Directory directory)) {
            throw error(ENOTDIR);
        }
        VirtualFile child = directory.entries().get().get(name);
        if (child == null) {
            throw error(ENOENT);
        }
        return child;
    }

    private static @Nullable VirtualFile mounted(LinuxMachine machine, String path) {
        return path.equals(SYSFS) ? within(machine, path) : machine.mounts().get(path);
    }

    /** Returns the mount at a path in sysfs, or the directory that leads to the mounts below it. */
    private static VirtualFile within(LinuxMachine machine, String path) {
        String prefix = path + "/";
        return machine.mounts().getOrDefault(path, VirtualFile.directory(entries -> {
            for (String mount : machine.mounts()
                    .subMap(prefix, prefix + Character.MAX_VALUE)
                    .keySet()) {
                entries.computeIfAbsent(
                        split(mount.substring(prefix.length())).get(0), name -> within(machine, prefix + name));
            }
        }));
    }
}
