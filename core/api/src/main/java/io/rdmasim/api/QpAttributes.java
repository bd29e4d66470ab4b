package io.rdmasim.api;

import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** ibv_qp_attr and its mask in one: setting an attribute adds it to the mask. */
public final class QpAttributes {
    private final EnumMap<QpAttr, Integer> values = new EnumMap<>(QpAttr.class);
    private @Nullable QpState state;

    public static QpAttributes to(QpState state) {
        QpAttributes attributes = new QpAttributes();
        attributes.state = state;
        return attributes;
    }

    public QpAttributes set(QpAttr attribute, int value) {
        if (attribute == QpAttr.STATE) {
            throw new IllegalArgumentException("give the state to QpAttributes.to");
        }
        values.put(attribute, value);
        return this;
    }

    /** The state to move to, or null to stay. */
    public @Nullable QpState state() {
        return state;
    }

    /** Everything set but the state, in the mask's order. */
    public Map<QpAttr, Integer> values() {
        return Collections.unmodifiableMap(values);
    }
}
