package io.rdmasim.sim.linux.uverbs;

import static io.rdmasim.sim.linux.Errnos.EIO;
import static io.rdmasim.sim.linux.Errnos.require;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.AsyncEvent;
import io.rdmasim.sim.host.IbDevice;
import io.rdmasim.sim.host.os.Caller;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.host.verbs.VerbsContext;
import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.Command;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.LinuxProcess;
import io.rdmasim.sim.wire.Payload;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What GET_CONTEXT creates: a verbs context of the model, and the objects and event files of the program that uses it. */
final class UserContext implements Caller {
    /** The types of asynchronous event, in the order of ibv_event_type. */
    private static final List<AsyncEvent.Type> EVENT_TYPES = List.of(AsyncEvent.Type.values());

    final LinuxMachine machine;
    final IbDevice device;
    final VerbsContext verbs;
    final Handles handles = new Handles();
    final EventFile asyncEvents;

    /** Null unless the provider is rxe. */
    final @Nullable RxeRings rings;

    private final Map<Object, EventFile.Source> eventSources = new LinkedHashMap<>();
    private final List<EventFile> channels = new ArrayList<>();

    /** The process that has made the latest call. It changes only if the file is used on both sides of a fork. */
    private LinuxProcess user;

    UserContext(LinuxProcess opener, IbDevice device, Command.Provider provider) {
        this.device = device;
        user = opener;
        machine = opener.machine();
        verbs = device.adapter().open(this);
        verbs.chargeRegionsTo(opener.pinned());
        asyncEvents = new EventFile(machine, EventFile.Kind.ASYNC);
        rings = provider == Command.Provider.RXE ? new RxeRings(opener) : null;
        verbs.onAsyncEvent(this::deliver);
        verbs.readInlineDataWith(buffer -> Payload.wrap(user.memory().read(buffer.address(), buffer.length())));
        opener.app().adopt(verbs);
    }

    void enter(Call call) {
        require(!verbs.isClosed(), EIO);
        user = call.process();
    }

    EventFile newChannel() {
        channels.removeIf(EventFile::isReleased);
        EventFile channel = new EventFile(machine, EventFile.Kind.COMPLETION);
        channels.add(channel);
        return channel;
    }

    /** Has the asynchronous events of one of the model's objects reported under the library's pointer to it. */
    void reportEvents(Object subject, long userHandle) {
        eventSources.put(subject, asyncEvents.source(userHandle));
    }

    /** Discards a destroyed object's asynchronous events, and returns how many the program has read. */
    int retireEvents(Object subject) {
        return requireNonNull(eventSources.remove(subject)).retire();
    }

    /** Releases all objects. The file of asynchronous events stays open, since it may yet have to give DEVICE_FATAL. */
    void close() {
        if (rings != null) {
            rings.close();
        }
        if (!verbs.isClosed()) {
            verbs.close();
        }
        handles.all(UserCq.class).forEach(UserCq::stop);
        eventSources.values().forEach(EventFile.Source::retire);
        eventSources.clear();
        channels.forEach(EventFile::close);
    }

    @Override
    public void charge(Cost cost) {
        user.caller().charge(cost);
    }

    @Override
    public long timeFor(Cost cost) {
        return device.cpu().time(cost);
    }

    /** Delivers at once. An event only joins a file's queue here, and a thread pays for waking up when it reads it. */
    @Override
    public void post(Runnable callback) {
        callback.run();
    }

    @Override
    public void postAwake(Runnable callback) {
        callback.run();
    }

    @Override
    public void spin(String what) {}

    @Override
    public boolean isPaused() {
        return user.caller().isPaused();
    }

    private void deliver(AsyncEvent event) {
        if (event.type() == AsyncEvent.Type.DEVICE_FATAL) {
            close();
        }
        Object subject = event.qp() != null ? event.qp() : event.cq() != null ? event.cq() : event.srq();
        EventFile.Source source = subject == null ? asyncEvents.source(event.port()) : eventSources.get(subject);
        if (source != null) {
            source.raise(EVENT_TYPES.indexOf(event.type()));
        }
    }
}
