package io.rdmasim.api;

/** ibv_qp_type. */
public enum QpType {
    RC,
    UC,
    UD
}
