// Places the nodes of a graph without cycles in layers, with few crossings (after Sugiyama).
// Nodes are any values, and edges are [before, after] pairs of them.

const SWEEPS = 8;

/** The graph's connected parts, each as {nodes, edges}. */
function connectedParts(nodes, edges) {
  const parents = new Map();
  const root = (node) => (parents.has(node) ? root(parents.get(node)) : node);
  for (const [before, after] of edges) {
    if (root(before) !== root(after)) parents.set(root(after), root(before));
  }
  const edgesOf = groupBy(edges, (edge) => root(edge[0]));
  return [...groupBy(nodes, root)].map(([key, part]) => (
    { nodes: part, edges: edgesOf.get(key) ?? [] }
  ));
}

/** Each node one layer past its latest prerequisite; one with none, just before its first use. */
function layersOf({ nodes, edges }) {
  const layer = new Map(nodes.map((node) => [node, 0]));
  for (let pass = 0; pass < nodes.length; pass++) {
    const early = edges.filter(([before, after]) => layer.get(after) <= layer.get(before));
    if (!early.length) break;
    for (const [before, after] of early) {
      layer.set(after, Math.max(layer.get(after), layer.get(before) + 1));
    }
  }
  for (const [node, leaving] of groupBy(edges, (edge) => edge[0])) {
    if (layer.get(node) > 0) continue;
    layer.set(node, smallest(leaving.map((edge) => layer.get(edge[1]))) - 1);
  }
  return layer;
}

/** Sorts a layer by where its neighbours are, and keeps it as near to them as its sizes allow. */
function arrange(places, side, sizeOf) {
  for (const place of places) {
    const neighbours = place[side].map(({ across }) => across);
    if (neighbours.length) place.across = sum(neighbours) / neighbours.length;
  }
  places.sort((a, b) => a.across - b.across);
  // Places that would overlap join into a block, which is centred on what its members want.
  const blocks = [];
  for (const place of places) {
    let block = { members: [place], size: sizeOf(place), start: place.across - sizeOf(place) / 2 };
    while (blocks.length && blocks.at(-1).start + blocks.at(-1).size > block.start) {
      const last = blocks.pop();
      const members = [...last.members, ...block.members];
      const wanted = last.start * last.members.length
        + (block.start - last.size) * block.members.length;
      block = { members, size: last.size + block.size, start: wanted / members.length };
    }
    blocks.push(block);
  }
  for (let { members, start } of blocks) {
    for (const place of members) {
      place.across = start + sizeOf(place) / 2;
      start += sizeOf(place);
    }
  }
}

/**
 * Gives {places, routes, depth, breadth}. A place is {node, layer, across}, and has no node where
 * an edge only passes through a layer. A route is the places along one edge.
 */
function layOut(graph, nodeSize, edgeSize) {
  const layers = [];
  const addPlace = (layer, node) => {
    const place = { node, layer, across: 0, before: [], after: [] };
    (layers[layer] ??= []).push(place);
    return place;
  };
  const placeOf = new Map([...layersOf(graph)].map(([node, at]) => [node, addPlace(at, node)]));
  const routes = graph.edges.map(([before, after]) => {
    const route = [placeOf.get(before)];
    const last = placeOf.get(after);
    while (route.at(-1).layer + 1 < last.layer) route.push(addPlace(route.at(-1).layer + 1));
    route.push(last);
    route.slice(1).forEach((place, i) => {
      place.before.push(route[i]);
      route[i].after.push(place);
    });
    return route;
  });

  const sizeOf = (place) => (place.node ? nodeSize : edgeSize);
  for (let sweep = 0; sweep <= SWEEPS; sweep++) {
    if (sweep % 2) [...layers].reverse().forEach((layer) => arrange(layer, "after", sizeOf));
    else layers.forEach((layer) => arrange(layer, "before", sizeOf));
  }
  const places = layers.flat();
  const edge = smallest(places.map((place) => place.across - sizeOf(place) / 2));
  for (const place of places) place.across -= edge;
  const breadth = largest(places.map((place) => place.across + sizeOf(place) / 2));
  return { places, routes, depth: layers.length, breadth };
}
