package io.rdmasim.analysis.kernellog;

import io.rdmasim.analysis.evidence.Diagnosis;
import io.rdmasim.analysis.evidence.Occurrence;
import io.rdmasim.analysis.evidence.Problem;
import io.rdmasim.analysis.evidence.Rejects;
import io.rdmasim.analysis.evidence.Words;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** Reads the messages of the NVMe over RDMA host and target. */
final class NvmeMessages implements DriverLog {
    private static final String HOST = "nvme (nvme\\d+): ";
    private static final String FAILED_WORK = "([A-Za-z_ ]+) for CQE (?:\\S+ )?failed with status .* \\((\\d{1,9})\\)";

    /** A controller that has lost its connection. */
    private static final class Outage {
        final LogLine start;
        int failedAttempts;

        Outage(LogLine start) {
            this.start = start;
        }
    }

    private final Diagnosis diagnosis;
    private final Recent<Outage> outages = new Recent<>();

    /** The controllers whose connect was rejected. The driver logs that a second time, as ECONNRESET. */
    private final Recent<LogLine> rejected = new Recent<>();

    private final MessageRules rules = new MessageRules()
            .on(HOST + FAILED_WORK, this::workFailed)
            .on("(nvmet)_rdma: " + FAILED_WORK, this::workFailed)
            .on(HOST + "Connect rejected: status (\\d{1,9}) \\(.*?\\)(?: (nvme status .*\\)))?", this::connectRejected)
            .on(
                    HOST
                            + "(?:rdma connection establishment|rdma_resolve_(?:addr|route)(?: wait)?) failed \\((-\\d{1,9})\\)",
                    this::connectFailed)
            .on(HOST + "(I/O .*QID \\d+ timeout)$", this::commandTimedOut)
            .on(
                    HOST + "(?:starting error recovery|Reconnecting in \\d+ seconds)",
                    (line, match) -> outage(line, match, 0))
            .on(HOST + "Failed reconnect attempt", (line, match) -> outage(line, match, 1))
            .on(HOST + "Successfully reconnected", (line, match) -> outageEnded(line, match, "it reconnected"))
            .on(HOST + "Removing (?:ctrl|controller)", (line, match) -> outageEnded(line, match, "it was removed"))
            .on("nvmet: ctrl (\\d+) keep-alive timer \\((\\d+) seconds\\) expired", this::keepAliveExpired)
            .on(
                    "nvmet(_rdma)?: |" + HOST + "(creating \\d+ I/O queues|new ctrl: |failed to connect queue)",
                    (line, match) -> "");

    NvmeMessages(Diagnosis diagnosis) {
        this.diagnosis = diagnosis;
    }

    @Override
    public String name() {
        return "nvme";
    }

    @Override
    public @Nullable String read(LogLine line) {
        return rules.apply(line);
    }

    @Override
    public void finish() {
        outages.forEach(
                (name, outage) -> diagnosis.add(lost(name, outage).shown("it has not reconnected where the log ends")));
        diagnosis.notShown(
                "what the other end of an NVMe connection saw, or which transport a controller uses unless a line names it");
    }

    private String workFailed(LogLine line, Matcher match) {
        int status = MessageRules.number(match, 3);
        diagnosis.add(
                Completions.explain(status, "a %s of %s".formatted(match.group(2), match.group(1)), line.place()));
        return Completions.describe(status);
    }

    private String connectRejected(LogLine line, Matcher match) {
        int reason = MessageRules.number(match, 2);
        rejected.put(match.group(1), line);
        String said = "a connect of %s was rejected with %s".formatted(match.group(1), Rejects.describe(reason));
        diagnosis.add(
                match.group(3) == null
                        ? Rejects.explain(reason, line.place()).shown(said)
                        : new Occurrence(Problem.PEER_REJECTED, line.place()).shown(said + " and " + match.group(3)));
        return Rejects.describe(reason);
    }

    private String connectFailed(LogLine line, Matcher match) {
        int error = MessageRules.number(match, 2);
        if (rejected.remove(match.group(1)) == null || error != Errors.RESET) {
            diagnosis.add(new Occurrence(Problem.CM_ERROR, line.place())
                    .shown("a connect of %s failed with %s".formatted(match.group(1), Errors.describe(error)))
                    .notShown(
                            error == Errors.TIMED_OUT
                                    ? "whether the target or this host was slow: before Linux 6.0 one deadline of 3 s covers address, route and connect"
                                    : "which step failed: the address, the route or the handshake"));
        }
        return Errors.describe(error);
    }

    private String commandTimedOut(LogLine line, Matcher match) {
        diagnosis.add(new Occurrence(Problem.COMMAND_TIMEOUT, line.place())
                .shown("%s reported \"%s\"".formatted(match.group(1), match.group(2)))
                .notShown("whether the command or its response was lost, or the target was slow"));
        return match.group(2).contains("QID 0 ") ? "on the admin queue, which carries the keep-alives" : "";
    }

    private String outage(LogLine line, Matcher match, int failedAttempts) {
        outages.obtain(match.group(1), () -> new Outage(line)).failedAttempts += failedAttempts;
        return "";
    }

    private String outageEnded(LogLine line, Matcher match, String how) {
        Outage outage = outages.remove(match.group(1));
        if (outage != null) {
            diagnosis.add(lost(match.group(1), outage)
                    .waited(line.nanosSince(outage.start).orElse(0L))
                    .shown("%s %s that, at %s".formatted(how, line.after(outage.start), line.place())));
        }
        return "";
    }

    private static Occurrence lost(String name, Outage outage) {
        return new Occurrence(Problem.CONTROLLER_LOST, outage.start.place())
                .shown("%s began to recover, and %s to reconnect failed"
                        .formatted(name, Words.counted(outage.failedAttempts, "attempt")))
                .notShown("why the connection was lost, unless an earlier line of that controller says");
    }

    private String keepAliveExpired(LogLine line, Matcher match) {
        diagnosis.add(new Occurrence(Problem.KEEP_ALIVE_EXPIRED, line.place())
                .shown("the target's controller %s heard nothing from its host for %s s"
                        .formatted(match.group(1), match.group(2)))
                .notShown("whether the host or the path was down, or the target had no buffer for the keep-alive"));
        return "";
    }
}
