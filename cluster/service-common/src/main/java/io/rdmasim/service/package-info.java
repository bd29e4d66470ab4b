/** What the three services share. Each adds only its {@link io.rdmasim.kafka.Role}. Internal. */
package io.rdmasim.service;
