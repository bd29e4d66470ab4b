package io.rdmasim.sim.linux.ucma;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.CmEvent;
import io.rdmasim.api.ConnParam;
import io.rdmasim.sim.linux.UserMemory;
import io.rdmasim.sim.linux.uverbs.AhEncoding;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The layouts of rdma_ucm_event_resp and rdma_ucm_conn_param. */
final class EventEncoding {
    static final int EVENT_BYTES = 336;

    /** The size of an event for the oldest libraries, which know neither the padding nor ECE at its end. */
    static final int LEAST_EVENT_BYTES = 324;

    static final int PRIVATE_DATA_BYTES = 256;

    private static final int QPN_MASK = 0xff_ffff;
    private static final List<CmEvent.Type> TYPES = List.of(CmEvent.Type.values());

    private EventEncoding() {}

    static ByteBuffer encode(long uid, int handle, CmEvent event, boolean datagrams) {
        ByteBuffer out = UserMemory.newStruct(EVENT_BYTES);
        out.putLong(uid).putInt(handle).putInt(TYPES.indexOf(event.type())).putInt(event.status());
        ConnParam param = event.param();
        if (datagrams) {
            CmEvent.Destination to = Objects.requireNonNullElse(
                    event.datagrams(), new CmEvent.Destination(AhAttributes.local(0, 0), 0, 0));
            out.putInt(to.qpNumber()).putInt(to.qkey());
            AhEncoding.putAhAttr(out, to.address());
            putPrivateData(out, param.privateData());
        } else {
            out.putInt(param.qpNumber()).putInt(0);
            putPrivateData(out, param.privateData());
            out.put((byte) (param.srq() ? 1 : 0))
                    .put((byte) param.responderResources())
                    .put((byte) param.initiatorDepth());
            out.put((byte) (param.flowControl() ? 1 : 0))
                    .put((byte) param.retryCount())
                    .put((byte) param.rnrRetryCount());
        }
        return out;
    }

    /** Reads an rdma_ucm_conn_param, and returns null if it is not marked as valid. Its Q_Key is only for AF_IB. */
    static @Nullable ConnParam getConnParam(ByteBuffer in) {
        ConnParam param = new ConnParam().qpNumber(in.getInt() & QPN_MASK);
        byte[] data = new byte[PRIVATE_DATA_BYTES];
        in.position(in.position() + Integer.BYTES).get(data);
        param.privateData(Arrays.copyOf(data, getByte(in))).srq(in.get() != 0);
        param.responderResources(getByte(in)).initiatorDepth(getByte(in)).flowControl(in.get() != 0);
        param.retryCount(getByte(in)).rnrRetryCount(getByte(in));
        return in.get() == 0 ? null : param;
    }

    static int getByte(ByteBuffer in) {
        return Byte.toUnsignedInt(in.get());
    }

    private static void putPrivateData(ByteBuffer out, byte[] data) {
        out.put(Arrays.copyOf(data, PRIVATE_DATA_BYTES)).put((byte) data.length);
    }
}
