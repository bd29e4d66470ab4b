/**
 * Implements the RC, UC and UD transports for the QPs of {@code verbs}, and sends their packets through {@code nic}. RC
 * is split into rxe's three roles: requester, responder and completer.
 */
package io.rdmasim.sim.host.rxe;
