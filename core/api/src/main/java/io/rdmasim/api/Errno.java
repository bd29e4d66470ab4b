package io.rdmasim.api;

/** The errors that verbs and rdma_cm calls give, with Linux's numbers. */
public enum Errno {
    EIO(5),
    EAGAIN(11),
    ENOMEM(12),
    EFAULT(14),
    EBUSY(16),
    ENODEV(19),
    EINVAL(22),

    EADDRINUSE(98),
    EADDRNOTAVAIL(99),
    ENETUNREACH(101),
    ENETRESET(102),
    EISCONN(106),
    ETIMEDOUT(110),
    EHOSTUNREACH(113);

    private final int number;

    Errno(int number) {
        this.number = number;
    }

    public int number() {
        return number;
    }
}
