/**
 * The service that runs shards of switches. It uses {@code service} and {@code kafka}.
 */
package io.rdmasim.service.fabric;
