// Photos of 12 to 200 MP cross weak Wi-Fi, and the model looks at far fewer pixels than this.
const SHORT_SIDE = 960;
const QUALITY = 0.9;

/** A smaller, upright JPEG. A file that is small, or that this browser cannot decode, stays as it is. */
export async function shrink(file) {
  const image = new Image();
  image.src = URL.createObjectURL(file);
  const loaded = await new Promise((resolve) => {
    image.onload = () => resolve(true);
    image.onerror = () => resolve(false);
  });
  URL.revokeObjectURL(image.src);
  const scale = SHORT_SIDE / Math.min(image.naturalWidth, image.naturalHeight);
  if (!loaded || scale >= 1) return file;

  const canvas = document.createElement("canvas");
  canvas.width = Math.round(image.naturalWidth * scale);
  canvas.height = Math.round(image.naturalHeight * scale);
  const context = canvas.getContext("2d");
  context.imageSmoothingQuality = "high";
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  // A phone that is short of memory draws nothing, and a file that is cut short leaves the end empty.
  if (!context.getImageData(canvas.width - 1, canvas.height - 1, 1, 1).data[3]) return file;

  context.globalCompositeOperation = "destination-over";
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  const blob = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", QUALITY));
  return blob && blob.size < file.size ? new File([blob], file.name, { type: blob.type }) : file;
}
