/* Student's t distribution. */
#pragma once

/* The t for which that share of the distribution lies between -t and t; freedom is at least 1. */
double student_two_sided(double share, int freedom);
