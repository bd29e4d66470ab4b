/**
 * The service that runs the hosts with subnet managers. It uses {@code service} and {@code kafka}.
 */
package io.rdmasim.service.sm;
