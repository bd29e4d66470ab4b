package io.rdmasim.sim.ulp.collective;

import io.rdmasim.api.AppContext;
import io.rdmasim.api.Time;
import java.util.List;
import java.util.Locale;

/** Prints a job as rank 0 of nccl-tests does. As there, a GB is 10^9 bytes. */
final class NcclTestsReport {
    private static final String COLUMNS = "#%11s  %12s  %8s  %6s  %6s  %9s  %7s  %7s  %6s";
    private static final String ROW = "%12d  %12d  %8s  %6s  %6d  %9.2f  %7.2f  %7.2f  %6d";
    private static final double GB = 1e9;

    private final AppContext process;
    private final CollectiveJob job;
    private boolean headed;

    NcclTestsReport(AppContext process, CollectiveJob job) {
        this.process = process;
        this.job = job;
    }

    /** Prints the heading, unless it has been printed. */
    void printHeading() {
        if (headed) {
            return;
        }
        headed = true;
        Ranks ranks = job.ranks();
        print(
                "# %s nRanks %d nNodes %d bytes %d iters: %d validation: 1",
                job.op(), ranks.count(), ranks.machines(), job.size(), job.steps());
        print("#");
        print("# Using devices");
        for (int rank = 0; rank < ranks.count(); rank++) {
            print("#  Rank %2d on %s", rank, ranks.adapter(rank).name());
        }
        print("#");
        print(COLUMNS, "size", "count", "type", "redop", "root", "time", "algbw", "busbw", "#wrong");
        process.print(
                String.format(Locale.ROOT, COLUMNS, "(B)", "(elements)", "", "", "", "(us)", "(GB/s)", "(GB/s)", "")
                        .stripTrailing());
    }

    /** Prints the row, whose time is the mean of the slowest machine, as with {@code --average 3}. */
    void printResult(List<Message.Done> machines) {

        long wrong = machines.stream().mapToLong(Message.Done::wrong).sum();
        double seconds = machines.stream()
                .mapToDouble(each -> Time.toSeconds(each.time()) / Math.max(1, each.steps()))
                .max()
                .orElse(0);
        double perSecond = seconds == 0 ? 0 : 1 / seconds;
        int ranks = job.ranks().count();
        double bus = job.op().busBytes(job.size(), ranks) * perSecond / GB;
        boolean reduces = job.op() == CollectiveOp.ALL_REDUCE;
        long count = job.size() / CollectiveOp.ELEMENT_BYTES / (reduces ? 1 : ranks);
        print(
                ROW,
                job.size(),
                count,
                "float",
                reduces ? "sum" : "none",
                -1,
                seconds * 1e6,
                job.size() * perSecond / GB,
                bus,
                wrong);
        print("# Out of bounds values : %d %s", wrong, wrong == 0 ? "OK" : "FAILED");
        print("# Avg bus bandwidth    : %.4f", bus);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The model does not depend on Error Prone's annotations.
    private void print(String format, Object... values) {
        process.print(String.format(Locale.ROOT, format, values));
    }
}
