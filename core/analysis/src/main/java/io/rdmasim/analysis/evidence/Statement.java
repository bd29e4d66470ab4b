package io.rdmasim.analysis.evidence;

import java.util.Locale;

/** One sentence about the evidence, with how well the evidence supports it. */
public record Statement(Basis basis, String text) {
    /** What a statement rests on. */
    public enum Basis {
        /** The packets or lines say so themselves. */
        SHOWN,
        /** It follows from them and from how the protocol or Linux behaves, and may be wrong. */
        INFERRED,
        /** This evidence cannot tell. */
        NOT_SHOWN;

        public String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }
}
