/** The parser alone, which loads without the rest of the library's data on CSS. */
declare module 'css-tree/parser' {
  export { parse as default } from 'css-tree';
}
