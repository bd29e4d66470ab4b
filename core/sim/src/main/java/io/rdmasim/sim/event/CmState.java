package io.rdmasim.sim.event;

/** The states of one of ib_cm's connection ids. Stored evidence gives a state by its place here, so the order stays. */
public enum CmState {
    IDLE,
    REQ_SENT,
    REQ_RCVD,
    MRA_REQ_SENT,
    MRA_REQ_RCVD,
    REP_SENT,
    REP_RCVD,
    MRA_REP_SENT,
    MRA_REP_RCVD,
    ESTABLISHED,
    DREQ_SENT,
    DREQ_RCVD,
    TIMEWAIT,
    SIDR_REQ_SENT,
    SIDR_REQ_RCVD;

    public boolean awaitsRep() {
        return this == REQ_SENT || this == MRA_REQ_RCVD;
    }

    public boolean owesRep() {
        return this == REQ_RCVD || this == MRA_REQ_SENT;
    }

    public boolean awaitsRtu() {
        return this == REP_SENT || this == MRA_REP_RCVD;
    }

    public boolean owesRtu() {
        return this == REP_RCVD || this == MRA_REP_SENT;
    }

    /** Whether both queue pairs are known, and the connection is not being taken down. */
    public boolean knowsPeer() {
        return owesRep() || awaitsRtu() || owesRtu() || this == ESTABLISHED;
    }
}
