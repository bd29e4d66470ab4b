package io.rdmasim.analysis.explain;

import io.rdmasim.sim.event.Event;
import java.util.Locale;

/**
 * One thing that went wrong. The first link of its cause is the failure itself.
 *
 * @param detail a status, a reason or the like; may be empty
 * @param seen the event that shows the failure
 */
public record Failure(Symptom symptom, String detail, Event seen, String node, Cause cause) {
    public long time() {
        return seen.time();
    }

    /** The kinds of failure, the worst first. */
    public enum Symptom {
        APP_FAILURE("apps that failed"),
        UNRECOVERED("connections still down"),
        UNFINISHED("unfinished at the end"),
        HALF_OPEN("half-open connections"),
        CORRUPTION("corrupt messages"),
        LOST("connections lost"),
        APP_ERROR("errors that apps counted"),
        COMPLETION_ERROR("error completions"),
        STALL("stalls"),
        UNDELIVERED("UD or UC flows with drops"),
        FAILED_ATTEMPT("failed attempts"),
        FAILED_CALL("failed verbs calls"),
        POSTED_IN_ERROR("queue pairs used in ERR"),
        RIVAL_MASTER("rival masters"),
        CM_ERROR("rdma_cm errors"),
        CM_TIMEOUT("CM timeouts"),
        REJECT("rejects"),
        FINDING("findings"),
        SLOW_CONNECT("slow connects"),
        SLOW_TRANSFER("slow transfers");

        private final String plural;

        Symptom(String plural) {
            this.plural = plural;
        }

        public String plural() {
            return plural;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }
}
