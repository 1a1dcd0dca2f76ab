/* ICA leaves the components' order and signs open, and any turn among Gaussian ones. These settle
 * them. The search's rows must have unit length. */
#pragma once

#include "search.h"
#include "whitening.h"

/* Strongest in the signals first, each with the sign that it has there. Gaussian components become
 * principal ones, which keeps the cloth apart from the sensor's noise. */
void fab_ica_arrange_by_strength(FabIcaSearch *search, const FabIcaWhitening *whitening);

/* As near as can be to `last`, in which the components marked in `gaussian` were Gaussian. */
void fab_ica_arrange_like(FabIcaSearch *search, const FabIcaMatrix *last, guint32 gaussian);
