package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.event.VerbsEvent.Check;
import io.rdmasim.sim.event.VerbsEvent.Violation;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Explains a packet or a work request by the check that it failed, with that check's numbers. */
final class CheckCauses {
    private static final List<String> ACCESS_FLAGS =
            List.of("LOCAL_WRITE", "REMOTE_WRITE", "REMOTE_READ", "REMOTE_ATOMIC", "MW_BIND");

    private final History history;

    CheckCauses(History history) {
        this.history = history;
    }

    /** Returns the last check that a side's queue pair failed up to a time. */
    Optional<Violation> failedBy(End end, long until) {
        return history.lastOfQp(Violation.class, end.node(), end.qpn(), end.since(), until);
    }

    /** Returns the check for which a queue pair dropped a packet, if it is one of these. */
    Optional<Violation> failedBy(PacketEvent.Dropped drop, Check... checks) {
        return history.lastOfQp(Violation.class, drop.node(), drop.headers().toId(), 0, drop.time())
                .filter(violation -> List.of(checks).contains(violation.check()));
    }

    Cause of(Violation failed) {
        Supplier<String> words = () -> words(failed);
        return switch (failed.check()) {
            case NOT_CONNECTED -> Cause.root("qp-not-connected", "an app had not connected its queue pair", words);
            case TRANSPORT, PATH -> Cause.root("wrong-peer", "two queue pairs are not connected to each other", words);
            case PKEY -> Cause.root(Root.WRONG_PKEY, words).remedy(Remedy.FULL_MEMBER);
            case QKEY -> Cause.root("wrong-qkey", "the Q_Keys of the two sides differ", words);
            case FIRST_PSN ->
                Cause.root("wrong-psn", "the two sides were given different starting PSNs", words)
                        .remedy(Remedy.SAME_PSN);
            case QP_ACCESS -> Cause.root("qp-access", "a queue pair's access flags do not allow a request", words);
            case RESPONDER_RESOURCES ->
                Cause.root("read-resources", "a requester has more READs outstanding than its peer allows", words)
                        .remedy(Remedy.READ_DEPTH, failed.allowed());
            case PACKET_LENGTH -> Cause.root(Root.MTU_MISMATCH, words).remedy(Remedy.SAME_MTU);
            case ALIGNMENT, OPCODE_SEQUENCE, WRITE_LENGTH -> Cause.root(Root.INVALID_REQUEST, words);
            case RESPONSE_LENGTH -> Cause.root(Root.BAD_RESPONSE, words);
            case RECEIVE_LENGTH -> Cause.root(Root.RECEIVE_TOO_SMALL, words);
            case MESSAGE_LENGTH, DATAGRAM_LENGTH ->
                Cause.root("message-too-long", "a message is longer than its transport allows", words);
            case KEY_DEREGISTERED ->
                Cause.root(
                        "key-deregistered",
                        "the app on " + history.name(failed) + " deregistered a key that was still in use",
                        words);
            case KEY_UNKNOWN, KEY_DOMAIN, KEY_ACCESS, KEY_RANGE, WINDOW, INVALIDATE ->
                Cause.root("bad-key", "a request's key does not allow its access", words);
            case BIND, ADDRESS_DOMAIN, WORK_REQUEST ->
                Cause.root("bad-work-request", "a work request is not valid", words);
            case CQ_DEPTH -> Cause.root(Root.CQ_OVERRUN, words);
        };
    }

    String words(Violation failed) {
        String host = history.name(failed);
        String qp = "QP " + Words.hex(failed.qpn()) + " of " + host;
        String key = "key " + Words.hex(Integer.toUnsignedLong(failed.key()));
        long given = failed.given();
        long allowed = failed.allowed();
        return switch (failed.check()) {
            case NOT_CONNECTED -> "the app had not moved %s far enough towards RTS to take the packet".formatted(qp);
            case TRANSPORT -> "%s is of another transport than the packet".formatted(qp);
            case PATH ->
                "%s had been given a path to QP %s of %s, and the packet came by another"
                        .formatted(qp, Words.hex(failed.side().peerQpn()), history.name(history.peerOf(failed)));
            case PKEY ->
                "the packet had P_Key %s, and %s has %s at its index"
                        .formatted(Words.hex(given), qp, Words.hex(allowed));
            case QKEY -> "the datagram had Q_Key %s, and %s has %s".formatted(Words.hex(given), qp, Words.hex(allowed));
            case FIRST_PSN ->
                "the first request had PSN %s, and %s had been given an rq_psn of %s"
                        .formatted(Words.hex(given), qp, Words.hex(allowed));
            case QP_ACCESS ->
                "the request needs %s, and the access flags of %s are %s".formatted(flags(given), qp, flags(allowed));
            case RESPONDER_RESOURCES ->
                "%s outstanding, and max_dest_rd_atomic of %s is %s"
                        .formatted(given == 1 ? "1 READ or atomic was" : given + " READs or atomics were", qp, allowed);
            case ALIGNMENT -> "the atomic's address, %s, is no multiple of 8".formatted(Words.hex(given));
            case OPCODE_SEQUENCE -> "the packet did not continue the message that %s was receiving".formatted(qp);
            case PACKET_LENGTH ->
                "the packet carried %s bytes, and the path MTU of the QP on %s is %s".formatted(given, host, allowed);
            case WRITE_LENGTH ->
                "the WRITE had announced %s bytes, and its packets had carried %s".formatted(allowed, given);
            case RESPONSE_LENGTH -> "the response carried %s bytes, and %s expected %s".formatted(given, qp, allowed);
            case RECEIVE_LENGTH ->
                "the message had %s bytes or more, and the receive that the app had posted to %s holds %s"
                        .formatted(given, qp, allowed);
            case MESSAGE_LENGTH -> "the message had %s bytes, and at most %s are allowed".formatted(given, allowed);
            case DATAGRAM_LENGTH -> "the datagram had %s bytes, and the port's MTU is %s".formatted(given, allowed);
            case KEY_UNKNOWN -> "no region on %s had %s".formatted(host, key);
            case KEY_DEREGISTERED ->
                "the app on %s had deregistered %s at %s".formatted(host, key, Quantities.at(given));
            case KEY_DOMAIN -> "%s belongs to another protection domain than %s".formatted(key, qp);
            case KEY_ACCESS ->
                "the request needs %s, and the app on %s had registered %s with %s"
                        .formatted(flags(given), host, key, flags(allowed));
            case KEY_RANGE ->
                given < 0
                        ? "the request begins %s bytes before the region of %s on %s".formatted(-given, key, host)
                        : "the request ends %s bytes into the region of %s on %s, which has %s"
                                .formatted(given, key, host, allowed);
            case WINDOW -> "the window of %s on %s was not bound so as to allow the request".formatted(key, host);
            case INVALIDATE -> "%s is of no window that may be invalidated through %s".formatted(key, qp);
            case BIND -> "the window of %s cannot be bound to that range of the region with that access".formatted(key);
            case ADDRESS_DOMAIN -> "the address handle belongs to another protection domain than " + qp;
            case WORK_REQUEST -> "the adapter of %s could make no sense of the work request".formatted(host);
            case CQ_DEPTH ->
                "the queue has room for %s, and the app on %s had not polled it"
                        .formatted(Words.counted(allowed, "completion"), host);
        };
    }

    private static String flags(long access) {
        String names = IntStream.range(0, ACCESS_FLAGS.size())
                .filter(bit -> (access >> bit & 1) != 0)
                .mapToObj(ACCESS_FLAGS::get)
                .collect(Collectors.joining(" | "));
        return names.isEmpty() ? "0" : names;
    }
}
