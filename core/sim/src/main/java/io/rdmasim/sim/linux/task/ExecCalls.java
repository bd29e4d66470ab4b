package io.rdmasim.sim.linux.task;

import static io.rdmasim.sim.linux.Errnos.E2BIG;
import static io.rdmasim.sim.linux.Errnos.EACCES;
import static io.rdmasim.sim.linux.Errnos.require;
import static io.rdmasim.sim.linux.SystemCall.EXECVE;
import static io.rdmasim.sim.linux.SystemCall.GETXATTR;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.RealThread;
import io.rdmasim.sim.linux.Subsystem;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Replaces a process's program, and sees to it that the new one is intercepted too. */
final class ExecCalls implements Subsystem {
    private static final int MAX_ENTRIES = 8192;

    @Override
    public void install(LinuxMachine machine) {
        TaskTable.on(machine, EXECVE, ExecCalls::execve);
    }

    private static long execve(TaskCall call) {
        ProgramProcess process = call.process();
        String named = call.memory().readPath(call.arg(0));
        String path = process.real().realPath(named);
        long pathAddress = path.equals(named) ? call.arg(0) : string(call, path);
        Optional<String> refusal = process.real().refusal(path);
        if (refusal.isEmpty() && call.execute(GETXATTR, pathAddress, string(call, "security.capability"), 0, 0) > 0) {
            refusal = Optional.of("has file capabilities");
        }
        if (refusal.isPresent()) {
            throw call.unsupported("executing " + named + ", which " + refusal.get(), EACCES);
        }
        process.executed(call.task, call.task.real().exec(pathAddress, call.arg(1), environment(call)));
        return 0;
    }

    /** Returns the address of an environment that holds the program's entries and the shim's. */
    private static long environment(TaskCall call) {
        Map<String, Long> given = new LinkedHashMap<>();
        for (int i = 0; call.arg(2) != 0; i++) {
            long entry = call.memory().readLong(call.arg(2) + (long) i * Long.BYTES);
            if (entry == 0) {
                break;
            }
            require(i < MAX_ENTRIES, E2BIG);
            given.put(call.memory().readString(entry, RealThread.SCRATCH_BYTES, E2BIG), entry);
        }
        List<String> entries = call.process().real().withShim(List.copyOf(given.keySet()));
        ByteBuffer pointers = ByteBuffer.allocate((entries.size() + 1) * Long.BYTES);
        pointers.order(ByteOrder.LITTLE_ENDIAN);
        entries.forEach(entry -> pointers.putLong(given.computeIfAbsent(entry, added -> string(call, added))));
        return call.scratch(pointers.array());
    }

    private static long string(Call call, String text) {
        return call.scratch((text + '\0').getBytes(UTF_8));
    }
}
