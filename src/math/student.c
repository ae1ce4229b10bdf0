#include "math/student.h"

#include <math.h>

enum { HALVINGS = 60 };

/* The share between -t and t, where t = sqrt(freedom) tan(angle). For whole degrees of freedom it
 * is a finite series in the angle's cosine. */
static double share_within(double angle, int freedom) {
    int odd = freedom % 2;
    double cosine = cos(angle), term = odd ? cosine : 1, sum = 0;
    for (int power = odd; power <= freedom - 2; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double student_two_sided(double share, int freedom) {
    double low = 0, high = M_PI_2;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        *(share_within(middle, freedom) < share ? &low : &high) = middle;
    }
    return sqrt(freedom) * tan(low);
}
