/* Says which bodies a run cannot go on with. Each is named by its place in the workunit's order, and by its id. */
#ifndef NBODY_ENGINE_FAULTS_H
#define NBODY_ENGINE_FAULTS_H

#include "nbody/engine/tree.h"

/* Fails if a mass is not finite, or a position or velocity is not finite or is out of reach. A step tests only
 * positions, since a bad velocity spoils the next one; this is for the states that no step follows or precedes. */
bool faults_check_bodies(const Bodies *bodies, Status *status);

/* Fails with the FAULT_* that the tree's unsorted bodies have met. `ids` are in the workunit's order. */
bool faults_explain(const Tree *tree, const int32_t *ids, uint32_t fault, Status *status);

#endif
