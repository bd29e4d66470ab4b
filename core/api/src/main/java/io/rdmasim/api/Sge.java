package io.rdmasim.api;

/** ibv_sge: a range of registered memory. */
public record Sge(long address, int length, int lkey) {}
