/* Where an edge cuts a pattern, the last blocks show a sliver of some ground. It is too little to
 * choose a match by, and the match's own edge may come before it. */
#pragma once

#include "sheet.h"

/* Lets `pattern` expect what is seen there, if that is of any shade that the pattern has. */
void fab_slivers_excuse(const FabSheet *pattern, const FabSheet *seen, FabMargins margins);
