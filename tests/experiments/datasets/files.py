from django.core.files.uploadedfile import SimpleUploadedFile

FRUIT = "email,rank1,rank2\nal@example.org,Fig,Lime\nbo@example.org,Lime,<b>Mint\n"
MATRIX = "X1,X2,X3\n2,3,1\n3,1,2\n"
DAMAGED = "A,B\n1,2\n2,1\nx,1\n"
NAMES = "code,Colour\nFig,purple\nLime,green\n"


def file(text, name="fruit.csv"):
    return SimpleUploadedFile(name, text.encode())
