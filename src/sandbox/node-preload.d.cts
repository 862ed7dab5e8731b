/** The file is imported as text. */
declare const text: string;
export = text;
