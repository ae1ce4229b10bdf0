#include "math/lattice_index.h"

void lattice_clear(Lattice *lattice) {
    g_clear_pointer(&lattice->nodes, g_array_unref);
    g_clear_pointer(&lattice->links, g_array_unref);
}

void index_clear(Index *index) {
    g_free(index->first_in);
    g_free(index->in);
    g_free(index->offset);
}

Index index_of(Lattice lattice) {
    int count = (int)lattice.nodes->len, links = (int)lattice.links->len;
    Index index = {(const Node *)lattice.nodes->data,
                   (const Link *)lattice.links->data,
                   count,
                   g_new0(int, count + 3),
                   g_new(int, links + 1),
                   g_new0(size_t, count + 1)};
    for (int i = 0; i < links; i++)
        index.first_in[2 + (index.links[i].to == OUTSIDE ? count : index.links[i].to)]++;
    for (int n = 0; n <= count; n++)
        index.first_in[n + 2] += index.first_in[n + 1];
    for (int i = 0; i < links; i++)
        index.in[index.first_in[1 + (index.links[i].to == OUTSIDE ? count : index.links[i].to)]++] =
            i;
    for (int n = 0; n < count; n++)
        index.offset[n + 1] = index.offset[n] + index.nodes[n].end - index.nodes[n].first + 1;
    return index;
}
