/** Follows each failure of a run back through its events. Of the scenario it knows only the cabling. */
package io.rdmasim.analysis.explain;
