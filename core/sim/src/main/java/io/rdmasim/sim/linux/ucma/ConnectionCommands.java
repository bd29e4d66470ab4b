package io.rdmasim.sim.linux.ucma;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.api.ConnParam;
import io.rdmasim.api.QpState;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.linux.UserMemory;
import io.rdmasim.sim.linux.uverbs.QpEncoding;
import io.rdmasim.sim.wire.CmRej;
import java.nio.ByteBuffer;
import java.util.List;

/** The commands that make and end connections, and that look up a peer's UD queue pair. */
final class ConnectionCommands {
    // The least sizes of two commands. Newer libraries add ECE options, which no simulated adapter has.
    private static final int CONNECT_BYTES = 280;
    private static final int ACCEPT_BYTES = 288;

    private static final int REJ_VENDOR_OPTION_NOT_SUPPORTED = 35;
    private static final int EVENT_COMM_EST = 4;
    private static final List<QpState> STATES = List.of(QpState.values());

    private ConnectionCommands() {}

    static void listen(UcmaFile file, Request request) {
        ByteBuffer in = request.struct(8);
        file.get(in.getInt()).id.listen(in.getInt());
    }

    static void connect(UcmaFile file, Request request) {
        require(request.declaredLength() >= CONNECT_BYTES, EINVAL);
        ByteBuffer in = request.struct(CONNECT_BYTES);
        ConnParam param = EventEncoding.getConnParam(in);
        if (param == null) {
            throw error(EINVAL);
        }
        Context context = file.getWithDevice(in.getInt());
        context.id.connect(param);
        context.tracker.connecting();
    }

    static void accept(UcmaFile file, Request request) {
        require(request.declaredLength() >= ACCEPT_BYTES, EINVAL);
        ByteBuffer in = request.struct(ACCEPT_BYTES);
        long uid = in.getLong();
        ConnParam param = EventEncoding.getConnParam(in);
        Context context = file.getWithDevice(in.getInt());
        handshakeStep(context, () -> context.id.accept(param));
        if (param == null) {
            context.tracker.established();
        } else {
            context.uid = uid;
        }
    }

    static void reject(UcmaFile file, Request request) {
        ByteBuffer in = request.struct(8 + EventEncoding.PRIVATE_DATA_BYTES);
        int handle = in.getInt();
        byte[] data = new byte[EventEncoding.getByte(in)];
        int given = EventEncoding.getByte(in);
        in.position(8).get(data);
        int reason = given == 0 ? CmRej.CONSUMER_DEFINED : given;
        require(reason == CmRej.CONSUMER_DEFINED || reason == REJ_VENDOR_OPTION_NOT_SUPPORTED, EINVAL);
        file.getWithDevice(handle).id.reject(reason, data);
    }

    static void disconnect(UcmaFile file, Request request) {
        Context context = file.getWithDevice(request.struct(Integer.BYTES).getInt());
        context.id.common().disconnect();
        context.tracker.closing();
    }

    static void initQpAttr(UcmaFile file, Request request) {
        request.requireRoom(QpEncoding.QP_ATTR_BYTES);
        ByteBuffer in = request.struct(16);
        long response = in.getLong();
        int handle = in.getInt();
        int state = in.getInt();
        require(state >= 0 && state < STATES.size(), EINVAL);
        Context context = file.getWithDevice(handle);
        ByteBuffer out = UserMemory.newStruct(QpEncoding.QP_ATTR_BYTES);
        handshakeStep(context, () -> QpEncoding.putQpAttr(out, context.id.attributesFor(STATES.get(state))));
        request.respond(response, out);
    }

    /** Only COMM_EST can succeed. PATH_MIG needs an alternate path, which no rdma_cm connection has here. */
    static void notifyEvent(UcmaFile file, Request request) {
        ByteBuffer in = request.struct(8);
        Context context = file.getWithDevice(in.getInt());
        require(in.getInt() == EVENT_COMM_EST, EINVAL);
        context.id.common().notifyEstablished();
    }

    private static void handshakeStep(Context context, Runnable step) {
        try {
            step.run();
        } catch (RdmaException refused) {
            context.tracker.callFailed();
            throw refused;
        }
    }
}
