/** The measures of a block's box, in pixels. The worker lays boxes out by them, and the page draws by them. */
export const enum FlowBox {
  Column = 6.7,
  Row = 16,
  Padding = 10,
}
