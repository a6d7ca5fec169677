<?xml version="1.0" encoding="UTF-8"?>
<!-- H2, whose Oracle mode runs the scan's statements. Editing this file makes a new cache folder. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>salesdeck</groupId>
  <artifactId>local-h2</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <version>2.5.252</version>
    </dependency>
  </dependencies>
  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
      </plugin>
    </plugins>
  </build>
</project>
