package io.rdmasim.sim.engine;

/** An order-sensitive 64-bit hash for comparing runs. It is not cryptographic. */
public final class Digest {
    public static final long EMPTY = 0x243f6a8885a308d3L;

    private Digest() {}

    /**
     * Mixes a value into a digest. For a fixed {@code value} this is a bijection, so two digests that differ still
     * differ after the same value is mixed into both.
     */
    public static long fold(long digest, long value) {
        long mixed = (digest ^ value) * 0x9e3779b97f4a7c15L;
        return (mixed ^ (mixed >>> 29)) + 0x632be59bd9b4e019L;
    }

    public static long fold(long digest, String text) {
        long folded = fold(digest, text.length());
        for (int i = 0; i < text.length(); i++) {
            folded = fold(folded, text.charAt(i));
        }
        return folded;
    }
}
