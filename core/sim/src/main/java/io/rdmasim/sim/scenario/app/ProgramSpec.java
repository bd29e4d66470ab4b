package io.rdmasim.sim.scenario.app;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.keys.ShellWords;
import io.rdmasim.sim.keys.Source;
import io.rdmasim.sim.linux.Command;
import io.rdmasim.sim.scenario.program.Program;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;

/** A real program, unmodified. */
public record ProgramSpec(
        @Key(
                doc =
                        "The program and its arguments. A text is split as a shell would split it, but no shell runs it. A program"
                                + " with a slash is relative to the scenario, and any other is looked up on `PATH`. `{host}` stands for"
                                + " the host's name, and `{index}` for its place in `hosts`, from 0.")
        ShellWords command,

        @Key(unit = Unit.VERBATIM, doc = "Variables that are added to the program's fixed environment.")
        Map<String, String> env,

        @Key(
                doc =
                        "Files that are copied into the program's fresh working folder. Their paths are relative to the scenario.")
        List<String> files,

        @Key(
                fallback = "off",
                unit = Unit.TIME_OR_OFF,
                min = 1,
                doc = "How long after it fails the program is started again.")
        long respawn,

        @Key(
                fallback = "rxe",
                doc =
                        "The provider of libibverbs that the program loads. With `hfi1` every verb is a system call, but there are no `ibv_wr_*`, extended CQs or memory windows.")
        Command.Provider provider,

        @Key(
                absent = "the scenario's folder",
                doc =
                        "The folder from which `command` and `files` are found. A run's copy of its scenario has it filled in.")
        Optional<String> relativeTo)
        implements AppKind {
    /** The most programs that a scenario may run, over all its apps and hosts. */
    public static final int MAX_PROGRAMS = 4096;

    @Override
    public String description() {
        return "runs [a real program](programs.md), and needs `--allow-programs`.";
    }

    @Override
    public NavigableMap<Integer, Function<AppContext, App>> programs(AppResolver app) {
        check(app);
        app.reservePrograms();
        List<String> copied = files.stream()
                .map(file -> app.locate("files", relativeTo, file))
                .toList();
        NavigableMap<Integer, Function<AppContext, App>> programs = new TreeMap<>();
        for (NodeSpec host : app.hosts()) {
            String index = Integer.toString(programs.size());
            String machine = app.fabric().topology().machineName(host.id());
            List<String> words = command.words().stream()
                    .map(word -> word.replace("{index}", index).replace("{host}", machine))
                    .toList();
            String executable =
                    words.get(0).contains("/") ? app.locate("command", relativeTo, words.get(0)) : words.get(0);
            Command started = new Command(executable, words, new TreeMap<>(env), copied, /* folder= */ null, provider);
            programs.put(host.id(), new Program(app.index(), app.name(), started, respawn, /* observer= */ null));
        }
        return programs;
    }

    @Override
    public boolean usesManagementNetwork() {
        return true;
    }

    private void check(Source source) {
        if (command.words().isEmpty() || command.words().get(0).isBlank()) {
            throw source.error("command", "names no program");
        }
        if (command.words().get(0).matches("(?s)\\w+=.*")) {
            throw source.error("command", "no shell runs the command; give variables under 'env'");
        }
        if (source.gives("adapter")) {
            throw source.error("adapter", "a real program sees all adapters, and chooses one by its own arguments");
        }
        refuseNul(source, "command", command.words());
        refuseNul(source, "env", env.values());
        for (String name : env.keySet()) {
            if (!name.matches("[^=\\x00]+")) {
                throw source.error("env", "'" + name + "' is not the name of a variable; write {NAME: value}");
            }
        }
        Set<String> names = new TreeSet<>();
        for (String file : files) {
            String name = file.substring(file.lastIndexOf('/') + 1);
            if (!names.add(name)) {
                throw source.error(
                        "files", "two files are called '" + name + "', and both would be copied into one folder");
            }
        }
    }

    private static void refuseNul(Source source, String key, Collection<String> texts) {
        if (texts.stream().anyMatch(text -> text.indexOf(0) >= 0)) {
            throw source.error(key, "holds a NUL character, which cannot be passed to a program");
        }
    }
}
