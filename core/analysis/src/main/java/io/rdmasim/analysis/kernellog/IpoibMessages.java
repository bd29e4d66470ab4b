package io.rdmasim.analysis.kernellog;

import io.rdmasim.analysis.evidence.Diagnosis;
import io.rdmasim.analysis.evidence.Occurrence;
import io.rdmasim.analysis.evidence.Place;
import io.rdmasim.analysis.evidence.Problem;
import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.api.WcStatus;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads IPoIB's messages. Most of them need the module's {@code debug_level}. */
final class IpoibMessages implements DriverLog {
    /** The interface's name, and in newer kernels the function's. */
    private static final String DEVICE = "(\\S{1,15}): (?:ipoib_\\w+: )?";

    private static final String COMPLETION = " \\(status=(\\d{1,9}), wrid=(\\d{1,9}) vend_err (\\w+)\\)";

    /** This many connections in a row that end in an RNR NAK are a loop, and no accident. */
    private static final int LOOP = 3;

    private static final int MAX_WRIDS = 8;

    // These are values of ib_cm_event_type.
    private static final int REQ_ERROR = 0;
    private static final int REJ_RECEIVED = 11;
    private static final int TIMEWAIT_EXIT = 9;

    /** What the log has shown of one interface. */
    private static final class Device {
        final Map<String, Long> counts = new LinkedHashMap<>();
        final NavigableMap<Integer, Long> rnrWrids = new TreeMap<>();

        @Nullable
        LogLine firstRnr;

        long rnrFailures;

        /** How many of those failures came with no failure of another kind between them, and the most that did. */
        long inARow;

        long mostInARow;

        String count(String what) {
            counts.merge(what, 1L, Long::sum);
            return "";
        }
    }

    private final Diagnosis diagnosis;
    private final Recent<Device> devices = new Recent<>();
    private final MessageRules rules = new MessageRules()
            .on(DEVICE + "failed cm send event" + COMPLETION, this::connectedSendFailed)
            .on(DEVICE + "(?:failed (?:send|recv) event|cm recv error)" + COMPLETION, this::otherWorkFailed)
            .on(DEVICE + "Request connection 0x", (line, match) -> device(match).count("REQ sent"))
            .on(DEVICE + "REP received", (line, match) -> device(match).count("REP received"))
            .on(DEVICE + "REQ arrived", (line, match) -> device(match).count("REQ received"))
            .on(
                    DEVICE + "Port state change event",
                    (line, match) -> device(match).count("port state change"))
            .on(DEVICE + "CM error (\\d{1,9})", this::cmError)
            .on(
                    DEVICE + "PathRec status (-\\d{1,9}) for GID (\\S+)",
                    (line, match) -> queryFailed(
                            line,
                            "the path query of %s for %s".formatted(match.group(1), match.group(3)),
                            MessageRules.number(match, 2)))
            .on(
                    DEVICE + "(?:sendonly )?multicast join failed for (\\S+), status (-\\d{1,9})",
                    (line, match) -> queryFailed(
                            line,
                            "the join of %s to %s".formatted(match.group(1), match.group(2)),
                            MessageRules.number(match, 3)))
            .on(DEVICE + "packet len (\\d+) \\(> (\\d+)\\) too long to send", this::tooLong)
            .on(DEVICE + "(transmit timeout: latency \\d+ msecs|timing out; \\d+ sends.* not completed)", this::stuck)
            .on(
                    DEVICE
                            + "(Created ah|created address handle|flushing$|downing ib_dev|Destroy active connection|Reap connection|Start path record lookup|PathRec LID|Send unicast ARP|DREQ received|enabling connected mode)",
                    (line, match) -> "");

    IpoibMessages(Diagnosis diagnosis) {
        this.diagnosis = diagnosis;
    }

    @Override
    public String name() {
        return "ipoib";
    }

    @Override
    public @Nullable String read(LogLine line) {
        return rules.apply(line);
    }

    @Override
    public void finish() {
        devices.forEach((name, device) -> {
            if (device.firstRnr != null) {
                diagnosis.add(rnrFailures(name, device, device.firstRnr.place()).times(device.rnrFailures));
            }
            if (!device.counts.isEmpty()) {
                diagnosis.shown("IPoIB on " + name + ": " + Words.tally(device.counts));
            }
        });
        diagnosis.notShown("the state of the peers' queues, or what the subnet manager did");
    }

    private Device device(Matcher match) {
        return devices.obtain(match.group(1), Device::new);
    }

    private String connectedSendFailed(LogLine line, Matcher match) {
        int status = MessageRules.number(match, 2);
        Device device = device(match);
        if (status == WcStatus.RNR_RETRY_EXC_ERR.number()) {
            device.firstRnr = device.firstRnr == null ? line : device.firstRnr;
            device.rnrFailures++;
            device.mostInARow = Math.max(device.mostInARow, ++device.inARow);
            device.rnrWrids.merge(Math.min(MessageRules.number(match, 3), MAX_WRIDS), 1L, Long::sum);
        } else {
            device.inARow = 0;
            Occurrence occurrence = Completions.explain(
                    status,
                    "a connected-mode send on %s (wrid %s, vendor error %s)"
                            .formatted(match.group(1), match.group(3), match.group(4)),
                    line.place());
            diagnosis.add(
                    status == WcStatus.RETRY_EXC_ERR.number()
                            ? occurrence.inferred(
                                    "IPoIB connects with a retry count of 0, so one lost packet is enough, as when a port goes down")
                            : occurrence);
        }
        return Completions.describe(status);
    }

    private static Occurrence rnrFailures(String name, Device device, Place place) {
        int status = WcStatus.RNR_RETRY_EXC_ERR.number();
        String noRetries =
                "IPoIB connects with an RNR retry count of 0, so one RNR NAK ends a connection, and the next packet opens another";
        if (device.mostInARow < LOOP) {
            return Completions.explain(
                            status, Words.counted(device.rnrFailures, "connected-mode send") + " on " + name, place)
                    .inferred(noRetries);
        }
        String wrids = device.rnrWrids.entrySet().stream()
                .map(entry -> "%s%s (%s)"
                        .formatted(
                                entry.getKey(),
                                entry.getKey() == MAX_WRIDS ? " or more" : "",
                                Words.times(entry.getValue())))
                .collect(Collectors.joining(", "));
        Occurrence loop = new Occurrence(Problem.RNR_LOOP, place)
                .shown("%s on %s failed with %s"
                        .formatted(
                                Words.counted(device.rnrFailures, "connected-mode send"),
                                name,
                                Completions.describe(status)))
                .shown("the failing wrid is " + wrids + (device.rnrWrids.containsKey(0) ? "" : ", and never 0"))
                .inferred(
                        "the peer is reachable but short of receive buffers; all its connections share one SRQ, so reconnecting does not help")
                .inferred(noRetries)
                .notShown(
                        "how many buffers the peer has left, or whether it lost the others or is slow to post them again");
        return device.rnrWrids.containsKey(0) || device.rnrWrids.containsKey(MAX_WRIDS)
                ? loop
                : loop.inferred(
                        "a connection's first packet always passes and a short burst does not, so the peer has a few buffers left, and not none");
    }

    private String otherWorkFailed(LogLine line, Matcher match) {
        int status = MessageRules.number(match, 2);
        diagnosis.add(Completions.explain(
                status,
                (line.text().contains("send event") ? "a datagram send on " : "a receive on ") + match.group(1),
                line.place()));
        return Completions.describe(status);
    }

    private String cmError(LogLine line, Matcher match) {
        int event = MessageRules.number(match, 2);
        String said = "a connection of %s ended with CM event %s".formatted(match.group(1), event);
        if (event == REQ_ERROR) {
            diagnosis.add(new Occurrence(Problem.NO_ANSWER, line.place())
                    .shown(said + " (REQ_ERROR): its REQ ran out of retries")
                    .notShown("whether the path or the peer was down"));
        } else if (event == REJ_RECEIVED) {
            diagnosis.add(new Occurrence(Problem.PEER_REJECTED, line.place())
                    .shown(said + " (REJ_RECEIVED)")
                    .notShown("the REJ's reason"));
        }
        return event == REQ_ERROR
                ? "REQ_ERROR"
                : event == REJ_RECEIVED ? "REJ_RECEIVED" : event == TIMEWAIT_EXIT ? "TIMEWAIT_EXIT" : "";
    }

    private String queryFailed(LogLine line, String query, int status) {
        Problem problem = status == Errors.TIMED_OUT
                ? Problem.NO_SA_ANSWER
                : status == Errors.INVALID ? Problem.SA_REFUSED : Problem.CM_ERROR;
        diagnosis.add(new Occurrence(problem, line.place())
                .shown(query + " ended with " + Errors.describe(status))
                .notShown(
                        status == Errors.INVALID
                                ? "the administrator's own status, as Linux turns them all into EINVAL"
                                : "whether this port was down, or the subnet manager was down or overloaded"));
        return Errors.describe(status);
    }

    private String tooLong(LogLine line, Matcher match) {
        diagnosis.add(
                new Occurrence(Problem.PACKET_TOO_LONG, line.place())
                        .shown("%s dropped a packet of %s bytes, where %s are allowed"
                                .formatted(match.group(1), match.group(2), match.group(3)))
                        .notShown(
                                "its destination; multicast, and a peer in datagram mode, take less than connected mode's MTU"));
        return "";
    }

    private String stuck(LogLine line, Matcher match) {
        diagnosis.add(new Occurrence(Problem.SENDS_STUCK, line.place())
                .shown("%s reported \"%s\"".formatted(match.group(1), match.group(2)))
                .notShown("whether the link gave no credits or the adapter had stopped"));
        return "";
    }
}
