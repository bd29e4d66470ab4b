package io.rdmasim.sim.linux.task;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.EPERM;
import static io.rdmasim.sim.linux.Errnos.ESRCH;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;
import static io.rdmasim.sim.linux.SystemCall.GETCPU;
import static io.rdmasim.sim.linux.SystemCall.GETPGID;
import static io.rdmasim.sim.linux.SystemCall.GETPGRP;
import static io.rdmasim.sim.linux.SystemCall.GETPID;
import static io.rdmasim.sim.linux.SystemCall.GETPPID;
import static io.rdmasim.sim.linux.SystemCall.GETRANDOM;
import static io.rdmasim.sim.linux.SystemCall.GETSID;
import static io.rdmasim.sim.linux.SystemCall.GETTID;
import static io.rdmasim.sim.linux.SystemCall.SCHED_GETAFFINITY;
import static io.rdmasim.sim.linux.SystemCall.SCHED_YIELD;
import static io.rdmasim.sim.linux.SystemCall.SETPGID;
import static io.rdmasim.sim.linux.SystemCall.SETSID;
import static io.rdmasim.sim.linux.SystemCall.SYSINFO;
import static io.rdmasim.sim.linux.SystemCall.UNAME;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.IoVector;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.Subsystem;
import io.rdmasim.sim.linux.UserMemory;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.LongStream;

/** The calls on a process's ids, and those that ask what machine it runs on. */
final class ProcessCalls implements Subsystem {
    private static final int UTS_FIELD_BYTES = 65;
    private static final int SYSINFO_BYTES = 112;

    @Override
    public void install(LinuxMachine machine) {
        TaskTable.on(machine, GETPID, call -> call.process().pid());
        TaskTable.on(machine, GETPPID, call -> call.process().parentPid());
        TaskTable.on(machine, GETTID, call -> call.task.tid);
        TaskTable.on(machine, GETPGRP, call -> call.process().group);
        TaskTable.on(machine, GETPGID, call -> named(call).group);
        TaskTable.on(machine, GETSID, call -> named(call).session);
        TaskTable.on(machine, SETPGID, call -> {
            ProgramProcess process = named(call);
            process.group = call.intArg(1) == 0 ? process.pid() : call.intArg(1);
            return 0;
        });
        TaskTable.on(machine, SETSID, ProcessCalls::setsid);
        machine.on(UNAME, ProcessCalls::uname);
        machine.on(SYSINFO, ProcessCalls::sysinfo);
        machine.on(GETRANDOM, call -> machine.readRandom(IoVector.of(call.memory(), call.arg(0), call.arg(1))));
        machine.on(SCHED_YIELD, call -> {
            call.foundNothing(SCHED_YIELD);
            return 0;
        });
        machine.on(SCHED_GETAFFINITY, call -> {
            require(call.arg(1) >= Long.BYTES, EINVAL);
            call.memory().writeLong(call.arg(2), LinuxMachine.CPU_MASK);
            return Long.BYTES;
        });
        machine.on(GETCPU, call -> {
            LongStream.of(call.arg(0), call.arg(1))
                    .filter(address -> address != 0)
                    .forEach(address -> call.memory().writeInt(address, 0));
            return 0;
        });
    }

    private static ProgramProcess named(TaskCall call) {
        ProgramProcess process =
                call.intArg(0) == 0 ? call.process() : call.process().find(call.intArg(0));
        if (process == null) {
            throw error(ESRCH);
        }
        return process;
    }

    private static long setsid(TaskCall call) {
        ProgramProcess process = call.process();
        require(process.group != process.pid(), EPERM);
        process.group = process.pid();
        process.session = process.pid();
        return process.pid();
    }

    private static long uname(Call call) {
        List<String> fields = List.of("Linux", call.machine().name(), "6.1.0-rdmasim", "#1 SMP", "x86_64", "(none)");
        ByteBuffer struct = UserMemory.newStruct(fields.size() * UTS_FIELD_BYTES);
        for (int i = 0; i < fields.size(); i++) {
            byte[] text = fields.get(i).getBytes(UTF_8);
            struct.put(i * UTS_FIELD_BYTES, text, 0, Math.min(text.length, UTS_FIELD_BYTES - 1));
        }
        call.memory().write(call.arg(0), struct);
        return 0;
    }

    private static long sysinfo(Call call) {

        call.memory()
                .write(
                        call.arg(0),
                        UserMemory.newStruct(SYSINFO_BYTES)
                                .putLong(0, call.machine().uptimeSeconds())
                                .putLong(32, LinuxMachine.MEMORY_BYTES)
                                .putLong(40, LinuxMachine.MEMORY_BYTES)
                                .putShort(80, (short) 1)
                                .putInt(104, 1));
        return 0;
    }
}
