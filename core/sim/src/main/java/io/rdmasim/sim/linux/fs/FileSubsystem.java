package io.rdmasim.sim.linux.fs;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.SystemCall.EPOLL_CREATE;
import static io.rdmasim.sim.linux.SystemCall.EPOLL_CREATE1;
import static io.rdmasim.sim.linux.SystemCall.EPOLL_CTL;
import static io.rdmasim.sim.linux.SystemCall.EVENTFD;
import static io.rdmasim.sim.linux.SystemCall.EVENTFD2;
import static io.rdmasim.sim.linux.SystemCall.PIPE;
import static io.rdmasim.sim.linux.SystemCall.PIPE2;
import static io.rdmasim.sim.linux.SystemCall.TIMERFD_CREATE;
import static io.rdmasim.sim.linux.SystemCall.TIMERFD_GETTIME;
import static io.rdmasim.sim.linux.SystemCall.TIMERFD_SETTIME;

import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.Subsystem;
import java.util.List;

/** Adds the calls on files to a machine. */
public final class FileSubsystem implements Subsystem {
    @Override
    public void install(LinuxMachine machine) {
        List.of(new DescriptorCalls(), new TransferCalls(), new PathCalls(), new PollCalls(), new SystemFiles())
                .forEach(part -> part.install(machine));
        machine.on(PIPE, call -> Pipe.open(call, 0));
        machine.on(PIPE2, call -> Pipe.open(call, call.intArg(1)));
        machine.on(EVENTFD, call -> EventFd.open(call, 0));
        machine.on(EVENTFD2, call -> EventFd.open(call, call.intArg(1)));
        machine.on(TIMERFD_CREATE, TimerFd::open);
        machine.on(
                TIMERFD_SETTIME,
                call -> call.file(call.intArg(0), TimerFd.class, EINVAL).set(call));
        machine.on(
                TIMERFD_GETTIME,
                call -> call.file(call.intArg(0), TimerFd.class, EINVAL).get(call));
        machine.on(EPOLL_CREATE, call -> call.installWithFlags(new Epoll(machine), 0));
        machine.on(EPOLL_CREATE1, call -> call.installWithFlags(new Epoll(machine), call.intArg(0)));
        machine.on(
                EPOLL_CTL,
                call -> call.file(call.intArg(0), Epoll.class, EINVAL).control(call));
    }
}
