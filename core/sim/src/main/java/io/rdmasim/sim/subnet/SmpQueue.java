package io.rdmasim.sim.subnet;

import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.mad.MadHost;
import io.rdmasim.sim.host.mad.MadLayer;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.wire.DirectedRoute;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.PortState;
import io.rdmasim.sim.wire.Smp;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import org.agrona.collections.LongHashSet;
import org.jspecify.annotations.Nullable;

/**
 * Sends the manager's SMPs, with a bounded number in flight. An SMP's whole processing time is charged before it is
 * sent, so that even with a large window no Set takes effect sooner than the manager could have prepared it.
 */
final class SmpQueue {
    private record Request(
            DirectedRoute route, int method, int attribute, int modifier, Payload data, Consumer<Payload> then) {}

    private final MadLayer mads;
    private final Port port;
    private final SmSettings.Timers settings;
    private final ArrayDeque<Request> waiting = new ArrayDeque<>();
    private final LongHashSet inFlight = new LongHashSet();
    private final Timer nextSend;
    private int sent;
    private int failures;
    private @Nullable Runnable whenDone;

    SmpQueue(MadHost site, SmSettings.Timers settings) {
        mads = site.mads();
        port = site.port();
        this.settings = settings;
        nextSend = new Clock(site.node(), "subnet manager").timer(() -> {
            send(waiting.remove());
            pump();
        });
    }

    /** Queues a Get. {@code then} runs only if it succeeds. */
    void get(DirectedRoute route, int attribute, int modifier, Consumer<Payload> then) {
        waiting.add(new Request(route, Mad.GET, attribute, modifier, Payload.EMPTY, then));
    }

    void set(DirectedRoute route, int attribute, int modifier, Payload data, Consumer<Payload> then) {
        waiting.add(new Request(route, Mad.SET, attribute, modifier, data, then));
    }

    /** Sends the queued SMPs, including those that the response handlers add, and then runs {@code next}. */
    void drain(Runnable next) {
        whenDone = next;
        pump();
    }

    /** How many SMPs have timed out or been refused since the last call. */
    int takeFailures() {
        int taken = failures;
        failures = 0;
        return taken;
    }

    boolean hasFailures() {
        return failures > 0;
    }

    int sent() {
        return sent;
    }

    /** Cancels all queued and outstanding SMPs. Their handlers never run. */
    void close() {
        inFlight.forEach(mads::cancel);
        inFlight.clear();
        dropWaiting();
        whenDone = null;
    }

    private void dropWaiting() {
        waiting.clear();
        nextSend.cancel();
    }

    private void pump() {
        if (!nextSend.isArmed() && inFlight.size() < settings.smpsInFlight() && !waiting.isEmpty()) {
            nextSend.arm(settings.smpTime());
        }
        Runnable next = whenDone;
        if (inFlight.isEmpty() && waiting.isEmpty() && next != null) {
            whenDone = null;
            next.run();
        }
    }

    private void send(Request request) {
        long id = mads.newTransactionId();
        inFlight.add(id);
        sent++;
        Mad smp = Smp.directed(request.route, request.method, id, request.attribute, request.modifier, request.data);
        mads.request(
                smp,
                new Path(port.number(), Lid.PERMISSIVE),
                settings.smpTimeout(),
                settings.smpRetries(),
                response -> {
                    inFlight.remove(id);
                    if (response != null && response.status() == Mad.STATUS_OK) {
                        request.then.accept(Smp.data(response));
                    } else {
                        failures++;
                    }
                    if (response == null && port.state() == PortState.DOWN) {
                        // The manager's own port is down, so the waiting SMPs would fail too.
                        dropWaiting();
                    }
                    pump();
                });
    }
}
