/** What the three services share. Each adds only its {@link io.rdmasim.bus.Role}. Internal. */
package io.rdmasim.service;
