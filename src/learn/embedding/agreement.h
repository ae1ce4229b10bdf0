/* How well a head aligns recordings, judged without labels. */
#pragma once

#include "learn/embedding/trainer.h"

/* Kendall's tau (Dwibedi et al., 2019) between the times of held-out moments and those of their
 * nearest moments in other recordings: 1 when they keep their order, and about 0 by chance. */
bool head_order_agreement(const Head *head, InputSet held, InputSet others, double *tau,
                          GError **error);
