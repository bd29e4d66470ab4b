package io.rdmasim.sim.apps;

import io.rdmasim.api.AppContext;
import io.rdmasim.api.Device;
import io.rdmasim.api.LinkLayer;
import io.rdmasim.api.PortAttributes;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.Time;
import io.rdmasim.api.WorkCompletion;
import java.util.Locale;

/** Prints a bandwidth test as perftest's client does. As in perftest, a MB is 2^20 bytes. */
final class PerftestReport {
    private static final String RULE = "-".repeat(87);
    private static final double MB = 1 << 20;

    private final AppContext process;
    private final Bandwidth.Settings settings;
    private final long startedAt;
    private long messages;
    private double peak;

    /** Prints the heading. The test starts now. */
    PerftestReport(AppContext process, Bandwidth.Settings settings, QueuePair qp) {
        this.process = process;
        this.settings = settings;
        startedAt = process.now();
        Device device = process.device();
        PortAttributes port = device.port(device.defaultPort());
        QpAttributes attributes = qp.query();
        String title = switch (settings.operation()) {
            case WRITE -> "RDMA_Write";
            case READ -> "RDMA_Read";
            default -> "Send";
        };
        process.print(RULE);
        process.print("                    " + title + " BW Test");
        process.print(" Dual-port       : OFF\t\tDevice         : "
                + device.attributes().name());
        process.print(" Number of qps   : 1\t\tTransport type : IB");
        process.print(" Connection type : RC\t\tUsing SRQ      : OFF");
        process.print(" TX depth        : " + settings.txDepth());
        process.print(" Mtu             : " + attributes.get(QpAttr.PATH_MTU) + "[B]");
        process.print(" Link type       : " + (port.linkLayer() == LinkLayer.ETHERNET ? "Ethernet" : "IB"));
        process.print(" rdma_cm QPs\t : " + (settings.qp().manual() == null ? "ON" : "OFF"));
        process.print(RULE);
        printAddress("local", port.lid(), qp.number(), attributes.get(QpAttr.SQ_PSN));
        printAddress("remote", attributes.path().lid(), attributes.get(QpAttr.DEST_QPN), attributes.get(QpAttr.RQ_PSN));
        process.print(RULE);
        process.print(" #bytes     #iterations    BW peak[MB/sec]    BW average[MB/sec]   MsgRate[Mpps]");
    }

    /** Notes a completion. The peak bandwidth is the best average from the start to any completion. */
    void completed(long bytesSoFar) {
        double seconds = Time.toSeconds(process.now() - startedAt);
        double average = bytesSoFar / MB / seconds;
        messages++;
        peak = Math.max(peak, average);
        if (bytesSoFar == settings.bytes()) {
            process.print(String.format(
                    Locale.ROOT,
                    " %-7d    %-10d       %-7.2f            %-7.2f\t\t   %-7.6f",
                    settings.size(),
                    messages,
                    peak,
                    average,
                    messages / seconds / 1e6));
            process.print(RULE);
        }
    }

    void failed(WorkCompletion completion, long bytesPosted) {
        process.print(" Completion with error at client");
        process.print(" Failed status " + completion.status().number() + ": wr_id 0 syndrom 0x0");
        process.print("scnt=" + (bytesPosted + settings.size() - 1) / settings.size() + ", ccnt=" + messages);
    }

    private void printAddress(String side, int lid, int qpn, int psn) {
        process.print(String.format(
                Locale.ROOT,
                " %s address: LID %s QPN 0x%04x PSN 0x%04x",
                side,
                lid == 0 ? "0000" : String.format(Locale.ROOT, "0x%02x", lid),
                qpn,
                psn));
    }
}
