package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.event.VerbsEvent.Lack;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Recorder;

/** Fails the calls for which a queue pair, memory or a GID is lacking. Each is recorded, because a real program does not report it. */
final class Refusals {

    private Refusals() {}

    /** Records a refusal, and returns the exception to throw. {@link Lack} says what the numbers are. */
    static RdmaException of(Recorder recorder, Lack lack, long given, long allowed) {
        recorder.count(Counter.VERBS_REFUSED);
        recorder.emit(new VerbsEvent.CallRefused(recorder.now(), recorder.node(), lack, given, allowed));
        return new RdmaException(
                lack.errno(),
                switch (lack) {
                    case QP -> "the adapter has no queue pair left, as its max_qp is " + allowed;
                    case LOCKED_MEMORY ->
                        "the process would lock " + given + " bytes of memory, and its limit is " + allowed;
                    case GID -> "the GID table has no entry at index " + given;
                    case PEER_GID -> "an address on RoCE needs a GID";
                });
    }
}
