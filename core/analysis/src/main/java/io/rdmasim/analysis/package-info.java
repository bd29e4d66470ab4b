/** Metrics and expectations, worked out from what a run observed. Internal. */
package io.rdmasim.analysis;
