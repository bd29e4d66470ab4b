package io.rdmasim.programs;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.programs.ProgramFiles;
import io.rdmasim.sim.linux.Launcher;
import io.rdmasim.sim.linux.ProgramException;
import io.rdmasim.sim.scenario.program.Program;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Starts real programs on this machine. Whoever hands one to a scenario allows it to run any command. */
public final class NativeLauncher implements Launcher {
    /** If this system property is true, a program does not start unless it gets an empty network namespace. */
    public static final String REQUIRE_NAMESPACE_PROPERTY = "rdmasim.require-network-namespace";

    private final @Nullable Path postMortem;
    private final Consumer<Path> loaded;

    /**
     * Creates a launcher.
     *
     * @param postMortem the folder for the stack trace and the core of a program that dies of a signal, or null for none
     * @param loaded told of each executable and library that a process maps, before its code runs. It may refuse by throwing.
     */
    public NativeLauncher(@Nullable Path postMortem, Consumer<Path> loaded) {
        this.postMortem = postMortem;
        this.loaded = loaded;
    }

    public NativeLauncher() {
        this(null, file -> {});
    }

    /** Throws {@link BadInputException} for what would keep one of the programs from starting, as far as that can be told before. */
    public static void check(List<Program> programs) {
        Set<String> checked = new HashSet<>();
        for (Program program : programs) {
            String name = program.command().executable();
            if (checked.add(name)) {
                String place = "apps." + program.name() + ".command";
                try {
                    ShimListener.requireShim();
                } catch (ProgramException e) {
                    throw new BadInputException(place, String.valueOf(e.getMessage()));
                }
                ProgramFiles.findExecutable(name).flatMap(Executables::refusal).ifPresent(reason -> {
                    throw new BadInputException(place, name + " " + reason);
                });
            }
        }
        ProgramFiles.namedBy(programs);
    }

    @Override
    public Session open() {
        return new NativeSession(postMortem, loaded);
    }
}
