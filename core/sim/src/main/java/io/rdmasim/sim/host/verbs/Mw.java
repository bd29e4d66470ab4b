package io.rdmasim.sim.host.verbs;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Access;
import io.rdmasim.api.MemoryWindow;
import io.rdmasim.api.SendRequest;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** A memory window. */
public final class Mw extends Handle implements MemoryWindow {
    private record Bound(int key, Qp qp, Mr region, long address, long length, int access) {}

    private final Pd pd;
    private final Type type;
    private int rkey;
    private @Nullable Bound bound;

    Mw(Pd pd, Type type) {
        super(pd.context, Resource.MW, pd);
        this.pd = pd;
        this.type = type;
        rkey = context.adapter.keys.add(this);
    }

    @Override
    public int rkey() {
        return rkey;
    }

    @Override
    public void deallocate() {
        free();
        unbind();
        context.adapter.keys.remove(rkey, this);
    }

    /** Makes the next bind that is posted use the low 8 bits of {@code key}, which a real program chooses itself. */
    public void chooseNextKey(int key) {
        rkey = (rkey & ~Keys.TAG_MASK) | ((key - 1) & Keys.TAG_MASK);
    }

    /** Advances the window's R_Key when a bind is posted, like ibv_inc_rkey, and returns it. */
    int nextKey() {
        rkey = (rkey & ~Keys.TAG_MASK) | ((rkey + 1) & Keys.TAG_MASK);
        return rkey;
    }

    /** Binds the window, or unbinds it if the length is 0. Returns false if the bind is not allowed. A local access flag grants nothing, but is no error (rxe_check_bind_mw). */
    boolean bind(Qp qp, int key, SendRequest.Binding binding) {
        Mr region = (Mr) binding.region();
        long address = region.address() + binding.offset();
        boolean unbinds = binding.length() == 0;
        int needed = Access.MW_BIND | ((binding.access() & Pd.REMOTE_CHANGE) == 0 ? 0 : Access.LOCAL_WRITE);
        if (isDestroyed()
                || qp.pd() != pd
                || (type == Type.TYPE_2 && (bound != null || unbinds))
                || (binding.access() & ~Pd.ANY_ACCESS) != 0
                || (!unbinds && pd.region(region.lkey(), address, binding.length(), needed) != region)) {
            return false;
        }
        unbind();
        if (!unbinds) {
            bound = new Bound(key, qp, region, address, binding.length(), binding.access());
            region.pin();
        }
        return true;
    }

    /**
     * Invalidates a type 2 window, and returns false if that is not allowed. The peer may do so only through the QP
     * that bound the window.
     */
    boolean invalidate(Qp qp, boolean byPeer) {
        boolean allowed = type == Type.TYPE_2 && qp.pd() == pd && (!byPeer || requireNonNull(bound).qp == qp);
        if (allowed) {
            unbind();
        }
        return allowed;
    }

    boolean answersTo(int key) {
        return bound != null && bound.key == key;
    }

    /** Returns the region behind this bound window, or null if the window does not grant the access. */
    @Nullable
    Mr region(Qp qp, long address, long length, int access) {
        Bound window = requireNonNull(bound);
        boolean granted = (type == Type.TYPE_1 ? qp.pd() == pd : qp == window.qp)
                && (window.access & access) == access
                && Mr.contains(window.address, window.length, address, length);
        return granted ? window.region : null;
    }

    private void unbind() {
        if (bound != null) {
            bound.region.unpin();
            bound = null;
        }
    }
}
